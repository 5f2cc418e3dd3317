"use strict";
const STEP = 25;
const evidence = document.getElementById("evidence");
const form = document.getElementById("filters");
const more = document.getElementById("more");
const showing = document.getElementById("showing");
const cards = [...evidence.querySelectorAll("article")].map((node) => ({ node, text: null }));
let limit = STEP;

// Nobody types curly quotes or long dashes, so they are read as the plain ones.
function fold(text) {
  return text.replace(/[‘’‚‛′´`ʼ]/g, "'").replace(/[“”„‟″«»]/g, '"').normalize("NFKC").replace(/[‐-―−]/g, "-")
    .replace(/[\u00ad\u200b]/g, "").toLowerCase().replace(/\s+/g, " ");
}

// The item's and the document's own text, and the shard: none of the card's labels.
function textOf(card) {
  const own = (part) => [...part.childNodes].map((child) => (child.className === "cut" ? "\0" : child.textContent)).join("");
  card.text ??= fold([...card.node.querySelectorAll(".passage, .own, .place")].map(own).join("\0"));
  return card.text;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`;

// A print has no form, so this line alone must tell a selection from all the evidence.
function describe(kept, filters) {
  const { one, many } = evidence.dataset;
  const chosen = Object.entries(filters).filter(([, value]) => value).map(([name, value]) => `${name} “${value}”`);
  const items = new Set(kept.map(({ node }) => node.dataset.item)).size;
  const amount = counted(kept.length, one, many) + (form.elements.id ? `, of ${counted(items, "item", "items")}` : "");
  const shown = kept.length > limit ? `Showing the first ${number(limit)} of ${amount}.` : `Showing ${amount}.`;
  const left = `The filters leave out ${number(cards.length - kept.length)} of the ${number(cards.length)} on this page.`;
  showing.textContent = chosen.length ? `Filtered by ${chosen.join(", ")}. ${kept.length ? `${shown} ${left}` : "Nothing on this page fits."}` : shown;
  showing.classList.toggle("part", chosen.length > 0 || kept.length > limit);
}

function show() {
  const [verdict, source, item, text] = ["verdict", "source", "id", "text"].map((name) => form.elements[name]?.value ?? "");
  const id = item.trim();
  const sought = fold(text).trim();
  const kept = cards.filter((card) =>
    (!verdict || card.node.dataset.verdict === verdict) && (!source || card.node.dataset.source === source)
    && (!id || card.node.dataset.item.trim() === id) && (!sought || textOf(card).includes(sought)));
  const shown = new Set(kept.slice(0, limit));
  for (const card of cards) card.node.hidden = !shown.has(card);
  more.hidden = kept.length <= limit;
  describe(kept, { [form.elements.id ? "verdict" : "kind"]: verdict, source, item: id, text: text.trim() });
  return kept;
}

// A link may lead to a card that the filters or the limit hide.
function reveal() {
  const place = cards.findIndex(({ node }) => `#${node.id}` === location.hash);
  if (place < 0 || !cards[place].node.hidden) return;
  form.reset();
  limit = Math.max(limit, place + 1);
  show();
  cards[place].node.scrollIntoView();
}

form.addEventListener("input", () => { limit = STEP; show(); });
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  const next = limit;
  limit += 4 * STEP;
  // The keyboard carries on from the first new card.
  const { node } = show()[next];
  node.tabIndex = -1;
  node.focus();
});
addEventListener("pageshow", () => { show(); reveal(); });
addEventListener("hashchange", reveal);
form.hidden = false;
show();
reveal();
