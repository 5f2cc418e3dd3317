"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector, within = document) => within.querySelector(selector);
const keys = new Map(); // what each key does on this page

addEventListener("keydown", (event) => {
  if (event.target.matches("textarea") && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.form.requestSubmit();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  if (keys.has(event.key) && !(event.repeat && !"jk".includes(event.key))) {
    event.preventDefault();
    keys.get(event.key)();
  }
});

// Stopping a page that is loading closes its connection, and the server then drops the query.
function offerCancelling() {
  const working = one("#working");
  let timer;
  const begin = () => { clearTimeout(timer); timer = setTimeout(() => { working.hidden = false; }, 400); };
  const end = () => { clearTimeout(timer); working.hidden = true; };
  const cancel = () => { window.stop(); end(); };
  addEventListener("submit", begin);
  addEventListener("click", (event) => {
    const opensHere = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (opensHere && event.target.closest("a[href^='/']:not([download])")) begin();
  });
  addEventListener("keydown", (event) => { if (event.key === "Escape" && !working.hidden) cancel(); });
  addEventListener("pageshow", end);
  one("button", working).addEventListener("click", cancel);
}

function tidyForms() {
  for (const form of all("form")) {
    form.addEventListener("formdata", ({ formData }) => {
      for (const name of [...formData.keys()]) if (!formData.getAll(name).some(Boolean)) formData.delete(name);
    });
  }
  for (const select of all(".ask select")) select.addEventListener("change", () => select.form.requestSubmit());
}

function stepThroughMarks() {
  const marks = all("#document mark");
  let at = 0;
  const go = (step) => {
    at = (at + step + marks.length) % marks.length;
    marks[at].tabIndex = -1;
    marks[at].focus({ preventScroll: true });
    marks[at].scrollIntoView({ block: "center" });
  };
  keys.set("j", () => go(1)).set("k", () => go(-1));
  go(0);
}

function offerReviewing() {
  const entries = all(".entry[data-match]").map((node) => ({
    node, match: JSON.parse(node.dataset.match), note: one("[name=note]", node),
  }));
  // What this tab last saw of each match. The server refuses to replace anything else.
  const seen = new Map(entries.map(({ node, match }) => [match.match_key, JSON.parse(node.dataset.state)]));
  const address = one("#entries").dataset.save;
  const undoKey = `undo ${new URL(address, location).searchParams.get("run") ?? ""} ${new URL(address, location).searchParams.get("token")}`;
  const undoable = () => JSON.parse(sessionStorage.getItem(undoKey) ?? "[]");
  const keepUndoable = (steps) => sessionStorage.setItem(undoKey, JSON.stringify(steps.slice(-200)));
  let current = entries.find(({ node }) => one(":target", node)) ?? entries[0];
  let queue = Promise.resolve(), pending = 0, failed = false, fading;

  function say(message, isFailure = false) {
    if (failed && !isFailure) return; // a later success must not hide it
    const toast = one("#saved");
    failed = isFailure;
    toast.textContent = message;
    toast.classList.toggle("failed", isFailure);
    toast.hidden = false;
    clearTimeout(fading);
    if (!isFailure) fading = setTimeout(() => { toast.hidden = true; }, 1500);
  }

  function select(entry, scroll = true) {
    current = entry;
    for (const { node } of entries) node.classList.toggle("current", node === entry.node);
    if (scroll) {
      entry.node.focus({ preventScroll: true });
      entry.node.scrollIntoView({ block: "nearest" });
    }
  }

  // Not while a note is being typed, since its further letters would then be taken for decisions.
  function returnTo(entry) {
    if (!document.activeElement.matches("input")) select(entry);
  }

  function move(step) {
    const next = entries[entries.indexOf(current) + step];
    if (next) select(next);
    else queue.then(() => { if (!failed) one(step > 0 ? "a[rel=next]" : "a[rel=prev]")?.click(); });
  }

  function show(key, { decision, note, verdict }) {
    seen.set(key, { decision, note });
    for (const entry of entries.filter(({ match }) => match.match_key === key)) {
      for (const button of all(".review button", entry.node)) button.setAttribute("aria-pressed", button.value === decision);
      if (document.activeElement !== entry.note) entry.note.value = note;
      if (!verdict) continue;
      const label = one(".verdict", entry.node), was = one(".was", entry.node);
      one(".dot", label).className = `dot ${verdict}`;
      label.removeAttribute("title");
      label.lastChild.textContent = verdict;
      was.hidden = was.dataset.verdict === verdict;
    }
  }

  async function send(match, state, replacing) {
    const body = JSON.stringify({ ...match, ...state, replacing });
    const response = await fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true })
      .catch(() => { throw new Error("The explorer does not answer. Start it again, and open its new address."); });
    const answer = await response.json();
    if ("decision" in answer) show(match.match_key, answer);
    if (!response.ok) throw new Error(answer.error);
    const precision = one("#precision");
    if (precision) {
      await fetch(precision.dataset.source).then((reply) => reply.json())
        .then((sample) => { precision.textContent = sample.precision.sentence; })
        .catch(() => { precision.textContent = "Load the page again to see the precision."; });
    }
  }

  // One at a time, so that quick keys arrive in their order.
  function enqueue(entry, work) {
    if (!pending) failed = false;
    pending += 1;
    queue = queue.then(work).catch((error) => {
      say(`Not saved. ${error.message}`, true);
      if (entry) returnTo(entry);
    }).finally(() => { pending -= 1; });
  }

  function change(entry, changes) {
    enqueue(entry, async () => {
      const before = seen.get(entry.match.match_key), after = { ...before, ...changes };
      if (after.decision === before.decision && after.note === before.note) return say("Saved");
      await send(entry.match, after, before);
      keepUndoable([...undoable(), { match: entry.match, before, after }]);
      say("Saved");
    });
  }

  function undo() {
    enqueue(null, async () => {
      const steps = undoable(), step = steps.pop();
      if (!step) return say("Nothing to undo");
      keepUndoable(steps);
      await send(step.match, step.before, step.after);
      const entry = entries.find(({ match }) => match.match_key === step.match.match_key);
      if (entry) returnTo(entry);
      say(`Undone: item ${step.match.item} in ${step.match.shard}:${step.match.line}`);
    });
  }

  for (const entry of entries) {
    entry.node.addEventListener("focusin", () => select(entry, false));
    for (const button of all(".review button", entry.node)) {
      const isPressed = () => button.getAttribute("aria-pressed") === "true";
      button.addEventListener("click", () => change(entry, { decision: isPressed() ? null : button.value }));
    }
    entry.note.addEventListener("change", () => change(entry, { note: entry.note.value }));
    entry.note.addEventListener("keydown", ({ key }) => { if (key === "Enter" || key === "Escape") select(entry); });
  }
  for (const [key, decision] of [["y", "leak"], ["n", "no-leak"], ["s", "unsure"]]) {
    keys.set(key, () => {
      change(current, { decision });
      if (current !== entries.at(-1)) move(1);
    });
  }
  keys.set("j", () => move(1)).set("k", () => move(-1)).set("u", undo).set("e", () => current.note.focus());
  keys.set("o", () => one(".whole-document", current.node)?.click());
  one("#undo").addEventListener("click", undo);
  addEventListener("beforeunload", (event) => {
    document.activeElement.blur(); // which saves a note that is being typed
    if (pending) event.preventDefault();
  });
  select(current, false);
}

offerCancelling();
tidyForms();
if (one("#document mark")) stepThroughMarks();
if (one(".entry[data-match]")) offerReviewing();
