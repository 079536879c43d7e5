// Adds steps to the open text, in the order in which they were asked for.

/** @import { Forms } from "./forms.js" */
/** @import { Page } from "./page.js" */
import { showRefusal } from "./dialogs.js";
import { $ } from "./dom.js";
import { patchIn, postForm, Refusal } from "./http.js";

const IN_REPLAY = "the stage shows a replay, and not your text. Press “Back to my run” first";
const EARLIER_TEXT = "the stage still shows the text that was open before this one";

export class Steps {
  #page;
  #forms;

  /** @param {Page} page @param {Forms} forms */
  constructor(page, forms) {
    this.#page = page;
    this.#forms = forms;
  }

  /** A step names what is on the stage, so that must belong to the open text. */
  #refusal() {
    const { workspace, showsEarlierText } = this.#page;
    const message = workspace.replay ? IN_REPLAY : showsEarlierText && EARLIER_TEXT;
    return message ? new Refusal([{ message }]) : null;
  }

  /** Gives their time once they are in the text. Fails with a Refusal. @param {object[]} actions */
  async add(actions) {
    const { workspace, stepClock } = this.#page;
    const refusal = this.#refusal();
    if (refusal) throw refusal;
    this.#page.pause();
    const step = stepClock.add(actions);
    const make = (/** @type {string} */ source) =>
      postForm("/_/step/", { source, at: step.at, actions: step.actions }).then(patchIn);
    try {
      if (await workspace.edit(make, "step")) return step.at;
    } catch (error) {
      stepClock.refused(step);
      throw error;
    }
    return null;
  }

  /** For a button. A second press before the stage has answered adds nothing.
   * @param {object[]} actions */
  press(actions) {
    if (!this.#page.stepClock.isRepeat(actions)) this.add(actions).catch(showRefusal);
  }

  /** @param {Record<string, unknown>} fields */
  openForm(fields, form = "step") {
    const [{ stepClock }, refusal] = [this.#page, this.#refusal()];
    if (refusal) return showRefusal(refusal);
    this.#page.pause();
    const given = Object.entries({ at: `${stepClock.now}s`, ...fields });
    const prefilled = Object.fromEntries(given.map(([name, value]) => [`field-${name}`, value]));
    // With a fault in the text there are no cards, and the server names the fault.
    const target = $("steps")?.dataset.newStep ?? "[null, [], []]";
    return this.#forms.open(`/_/form/${form}/`, { target, ...prefilled });
  }
}
