// For the pages without a stage. In the gallery, it marks the lessons that were passed in this browser.

import { $ } from "./dom.js";
import { setUpWidgets } from "./widgets.js";
import { recall } from "./workshop/progress.js";

setUpWidgets();
addEventListener("pageshow", () => {
  const cards = [...document.querySelectorAll("[data-lesson]")];
  const passed = cards.filter((card) => card.classList.toggle("passed", recall(`lesson:${card.dataset.lesson}`).passed === true));
  if (passed.length) $("tally").textContent = `You have done ${passed.length}.`;
});
