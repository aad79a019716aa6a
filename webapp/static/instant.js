// Inside the embedded dialog: results for what is typed in the embedding page's field.
import { moveFocus, onTyping, root } from "./results.js";

const input = document.querySelector("input[name=q]");
const tell = (what) => parent.postMessage(`silkline:${what}`, "*");
const links = () => [...document.querySelectorAll(".result h2 a")];
let isStale = false; // the results on show are for earlier text
let wantsFocus = false; // the down key was pressed meanwhile

onTyping(input, async (signal) => {
  try {
    const response = await fetch(`${root}/embed?${new URLSearchParams(new FormData(input.form))}`, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!signal.aborted) show(page.querySelector("main"));
  } finally {
    if (!signal.aborted) isStale = wantsFocus = false;
  }
});

/** Replace the results. The focus would go with the old ones, so it is passed on. */
function show(main) {
  const focused = document.hasFocus() && document.activeElement.closest("a");
  document.querySelector("main").replaceWith(main);
  if (!focused && !wantsFocus) return;
  const next = links().find((link) => link.href === focused?.href) ?? links()[0];
  if (next) next.focus();
  else if (focused) tell("leave");
}

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") tell("close");
  if (!step) return;
  event.preventDefault();
  if (!moveFocus(step) && step < 0) tell("leave");
});

addEventListener("message", (event) => {
  if (event.source !== parent) return;
  const { q, enter } = event.data?.silkline ?? {};
  if (typeof q !== "string") return;
  if (q !== input.value) {
    isStale = true;
    input.value = q;
    input.dispatchEvent(new Event("input"));
  }
  wantsFocus = Boolean(enter) && isStale;
  if (enter && !isStale) links()[0]?.focus();
});
tell("ready");
