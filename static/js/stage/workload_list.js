// The Workloads tab: those in trouble first, then all by namespace. A click follows one.

/** @import { Workload } from "./types.js" */
import { count, el, figure } from "../dom.js";
import { World } from "../world.js";
import { inTrouble, standingOf } from "./conditions.js";
import { around, byId, update } from "./elements.js";
import { compareNames } from "./names.js";

const MOST_IN_TROUBLE = 6;
const MOST_ROWS = 100;

/** @param {Workload[]} workloads */
export function servingFigure(workloads) {
  const { serving, wanted, failed, look } = standingOf(workloads);
  const pods = `${figure(serving)}/${figure(wanted)}`;
  const failures = workloads.length > 1 ? `${count(failed, "Job")} failed, ${pods}` : "failed";
  return el("b", { class: look }, failed ? failures : pods);
}

/** @param {number} more */
const cutNote = (more) =>
  more > 0 && el("li.muted", {}, `And ${figure(more)} more. Search to find one.`);

export class WorkloadList {
  #world = new World();
  /** @type {Workload | null} */
  #followed = null;
  /** @type {Set<string>} */
  #open = new Set();
  #showsAllTrouble = false;
  #filter = /** @type {HTMLInputElement} */ (byId("workload-filter"));
  #daemonSets = /** @type {HTMLInputElement} */ (byId("daemon-sets"));

  /** @param {(isShown: boolean) => void} showDaemonSets */
  constructor(showDaemonSets) {
    this.#filter.addEventListener("input", () => this.#draw());
    this.#daemonSets.addEventListener("change", () => showDaemonSets(this.#daemonSets.checked));
    document.addEventListener("tab-shown", () => this.#draw());
    byId("workloads").addEventListener("click", (event) => {
      const { namespace, all } = around(event, "button")?.dataset ?? {};
      if (all !== undefined) this.#showsAllTrouble = !this.#showsAllTrouble;
      else if (namespace === undefined) return;
      else if (!this.#open.delete(namespace)) this.#open.add(namespace);
      this.#draw();
    });
  }

  /**
   * @param {World} world
   * @param {Workload | null} followed
   */
  render(world, followed) {
    const namespaces = new Set([...world.workloads.values()].map(({ namespace }) => namespace));
    if (world !== this.#world && namespaces.size === 1) this.#open = namespaces;
    [this.#world, this.#followed] = [world, followed];
    this.#draw();
  }

  /**
   * @param {Workload} workload
   * @param {boolean} withNamespace
   */
  #row(workload, withNamespace) {
    const { key, kind, name, namespace, shortName } = workload;
    const attributes = {
      "data-follow": key,
      "aria-current": workload === this.#followed && "true",
      title: `${kind} ${namespace}/${name}`,
    };
    const label = el(
      "span",
      {},
      withNamespace && el("span.muted", {}, `${namespace} / `),
      shortName,
    );
    return el(
      "li",
      { class: withNamespace ? null : "inner" },
      el("button", attributes, label, servingFigure([workload])),
    );
  }

  /**
   * @param {string} namespace
   * @param {Workload[]} members
   * @param {boolean} isOpen
   */
  #namespaceRows(namespace, members, isOpen) {
    const attributes = { "data-namespace": namespace, "aria-expanded": String(isOpen) };
    const swatch = el("i.swatch", { "data-colour": members[0].colour });
    const isOneColour = members.every(({ colour }) => colour === members[0].colour);
    const head = el(
      "li",
      {},
      el(
        "button",
        attributes,
        isOneColour && swatch,
        el("span", {}, namespace),
        servingFigure(members),
      ),
    );
    if (!isOpen) return [head];
    members.sort((a, b) => compareNames(a.name, b.name));
    return [
      head,
      ...members.slice(0, MOST_ROWS).map((each) => this.#row(each, false)),
      cutNote(members.length - MOST_ROWS),
    ];
  }

  #draw() {
    if (byId("workloads").hidden) return;
    const everything = [...this.#world.workloads.values()];
    const wanted = this.#filter.value.trim().toLowerCase();
    const isListed = (/** @type {Workload} */ { kind, namespace, name }) =>
      wanted
        ? `${namespace}/${name}`.toLowerCase().includes(wanted)
        : this.#daemonSets.checked || kind !== "DaemonSet";
    const listed = everything.filter(isListed);
    this.#filter.placeholder = `Find among ${figure(everything.length)}`;

    const troubled = inTrouble(listed);
    const most = this.#showsAllTrouble ? MOST_ROWS : MOST_IN_TROUBLE;
    const toggle = this.#showsAllTrouble
      ? "Show fewer"
      : `Show ${figure(troubled.length - most)} more`;
    byId("trouble-title").textContent = troubled.length
      ? `In trouble now: ${figure(troubled.length)}`
      : "In trouble now";
    update(byId("trouble"), [
      ...troubled.slice(0, most).map((each) => this.#row(each, true)),
      this.#showsAllTrouble && cutNote(troubled.length - most),
      troubled.length > MOST_IN_TROUBLE &&
        el("li", {}, el("button.link", { "data-all": "" }, toggle)),
      !troubled.length && el("li.muted", {}, "None."),
    ]);

    const namespaces = [...Map.groupBy(listed, ({ namespace }) => namespace)];
    namespaces.sort(([a], [b]) => compareNames(a, b));
    const opensAll = wanted !== "" && (listed.length <= MOST_ROWS || namespaces.length === 1);
    update(byId("namespaces"), [
      ...namespaces
        .slice(0, MOST_ROWS)
        .flatMap(([name, members]) =>
          this.#namespaceRows(name, members, opensAll || this.#open.has(name)),
        ),
      cutNote(namespaces.length - MOST_ROWS),
      !namespaces.length && el("li.muted", {}, "No workload matches."),
    ]);
  }
}
