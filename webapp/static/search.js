// Everything works without this: it adds suggestions, keys, and parts that load after the page.
import { moveFocus, onTyping, root } from "./results.js";

const input = document.querySelector(".search input[name=q]");
if (input) addSuggestions(input);
document.querySelectorAll("[data-load]").forEach(load);

async function load(part) {
  try {
    const response = await fetch(part.dataset.load, { redirect: "error" });
    if (response.ok) part.innerHTML = await response.text();
  } catch {
    // The page is whole without it.
  }
  if (part.dataset.every) setTimeout(load, part.dataset.every, part);
}

function addSuggestions(input) {
  const list = Object.assign(document.createElement("ul"), { id: "suggestions", className: "suggestions", hidden: true });
  Object.assign(list, { role: "listbox", ariaLabel: "Suggestions" });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.form.append(list);
  let typed = input.value;
  let chosen = -1;

  function show(suggestions) {
    const option = (textContent, n) =>
      Object.assign(document.createElement("li"), { textContent, id: `suggestion-${n}`, role: "option", dir: "auto" });
    list.replaceChildren(...suggestions.map(option));
    list.hidden = !suggestions.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
    chosen = -1;
  }

  function choose(step) {
    const options = [...list.children];
    chosen = ((chosen + 1 + step + options.length + 1) % (options.length + 1)) - 1;
    options.forEach((option, n) => (option.ariaSelected = String(n === chosen)));
    input.value = options[chosen]?.textContent ?? typed;
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  }

  const cancel = onTyping(input, async (signal) => {
    typed = input.value;
    const response = await fetch(`${root}/api/suggest?${new URLSearchParams(new FormData(input.form))}`, { signal });
    show((await response.json()).suggestions ?? []);
  });
  const close = () => {
    cancel();
    show([]);
  };
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
    event.preventDefault();
    step ? choose(step) : close();
  });
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would lose focus first
  list.addEventListener("click", (event) => {
    if (event.target === list) return;
    input.value = event.target.textContent;
    input.form.requestSubmit();
  });
}

function closeMenus(except) {
  document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu === except));
}
addEventListener("click", (event) => closeMenus(event.target.closest(".menu")));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus();
  if (event.target.closest("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && input) {
    event.preventDefault();
    input.select();
    input.focus();
  }
  if (event.key === "j" || event.key === "k") moveFocus(event.key === "j" ? 1 : -1);
});
