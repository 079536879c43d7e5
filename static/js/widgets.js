// Tabs, menus, copy buttons and the theme switch.

import { $ } from "./dom.js";

export function showTab(name) {
  const chosen = $(`tab-${name}`);
  if (!chosen) return;
  for (const tab of chosen.parentElement.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  chosen.closest(".panel").dataset.tab = name;
  document.dispatchEvent(new Event("tab-shown"));
}

async function copy(button) {
  const source = $(button.dataset.copy);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
  } catch {
    document.execCommand("copy"); // plain HTTP has no clipboard API
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.dispatchEvent(new Event("theme-changed"));
}

export function remembered(key, value) {
  try {
    return value ? localStorage.setItem(key, value) : localStorage.getItem(key);
  } catch {
    return null; // an embedded page may have no storage
  }
}

export function togglePresenting() {
  $("present")?.setAttribute("aria-pressed", document.body.classList.toggle("presenting"));
}

export function setUpWidgets() {
  const closeMenus = (except) => {
    for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu === except;
  };
  document.addEventListener("click", ({ target }) => {
    const tab = target.closest("[role=tab]");
    if (tab) showTab(tab.getAttribute("aria-controls"));
    if (target.dataset.copy) return copy(target);
    closeMenus(target.closest("button") ? null : target.closest("details.menu"));
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closeMenus();
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.target.role !== "tab" || !event.target.matches(":focus-visible")) return;
    event.preventDefault();
    const tabs = [...event.target.parentElement.children];
    const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
    next.focus();
    next.click();
  });

  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => setTheme(remembered("theme") ?? (system.matches ? "dark" : "light"));
  system.addEventListener("change", follow);
  follow();
  $("theme")?.addEventListener("click", () => {
    setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
    remembered("theme", document.documentElement.dataset.theme);
  });
  $("present")?.addEventListener("click", togglePresenting);
}
