"use strict";
document.documentElement.classList.add("scripted");
document.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const command = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    // A page that is served without HTTPS may not use the clipboard.
    getSelection().selectAllChildren(command);
    target.textContent = "Selected: now copy";
  }
  setTimeout(() => { target.textContent = "Copy command"; }, 2000);
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((node) => { node.open = true; }));
