// The survival matrix. A large one shows its worst rows and columns, and the filter finds the rest.

import { $, clock, count, el } from "../dom.js";

const BADNESS = { unaffected: 0, recovers: 1, degraded: 2, outage: 3, stuck: 4 };
const MARKS = { recovers: "✓", degraded: "▼", outage: "✕", stuck: "■" };
const [MOST_COLUMNS, MOST_ROWS, MOST_DETAILED, MOST_BESIDE_FINDINGS] = [12, 60, 4, 2];

export function nameOf(workload) {
  const [, namespace, name] = workload.split("/");
  return namespace === "default" ? name : `${namespace}/${name}`;
}

// The worst few, in their own order.
function worstOf(items, most, badness) {
  const kept = new Set([...items].sort((a, b) => badness(b) - badness(a)).slice(0, most));
  return items.filter((item) => kept.has(item));
}

export class Matrix {
  #rows = [];
  #workloads = [];
  #worst = new Map();
  #isDue = false;

  constructor(watch) {
    this.watch = watch;
    $("matrix-filter").addEventListener("input", () => this.#draw());
  }

  begin({ rows, workloads }) {
    [this.#rows, this.#workloads, this.#worst] = [rows.map((row) => ({ ...row })), workloads, new Map()];
    $("matrix-filter").hidden = rows.length <= MOST_ROWS && workloads.length <= MOST_COLUMNS;
    $("matrix-filter").value = "";
    $("matrix").classList.toggle("is-dense", workloads.length > MOST_DETAILED);
    $("matrix").closest(".halves").classList.toggle("is-wide", workloads.length > MOST_BESIDE_FINDINGS);
    this.#draw();
  }

  add({ start, rows }) {
    rows.forEach((cells, offset) => {
      this.#rows[start + offset].cells = new Map(cells.map((cell) => [cell.workload, cell]));
      for (const { workload, verdict } of cells) {
        this.#worst.set(workload, Math.max(this.#worst.get(workload) ?? 0, BADNESS[verdict]));
      }
    });
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  }

  get verdict() {
    const tried = this.#rows.filter((row) => row.cells).length;
    if (!this.#workloads.length) return { text: "There is no workload to test yet." };
    const harmed = (verdict) => new Set(this.#rows.flatMap((row) => [...(row.cells?.values() ?? [])]).filter((cell) => cell.verdict === verdict).map((cell) => nameOf(cell.workload)));
    const outcomes = { outage: "can go down", stuck: "can block a drain or a rollout", degraded: "can stay short of pods" };
    const found = Object.entries(outcomes).map(([verdict, words]) => [verdict, [...harmed(verdict)], words]).filter(([, names]) => names.length);
    const clauses = found.map(([, names, words]) => `${names.length > 2 ? count(names.length, "workload") : names.join(" and ")} ${words}`);
    if (found.length) return { verdict: found[0][0], text: `${found[0][0] === "degraded" ? "Not unharmed" : "No"}: ${clauses.join("; ")}.` };
    if (tried < this.#rows.length) return { text: `So far so good, after ${tried} of ${count(this.#rows.length, "failure")}.` };
    const idle = this.#workloads.filter((each) => each.final < each.desired).map((each) => nameOf(each.workload));
    if (idle.length) return { verdict: "degraded", text: `Not yet: ${idle.length > 2 ? count(idle.length, "workload") : idle.join(" and ")} cannot start in full.` };
    return { verdict: "recovers", text: `Yes: every workload comes through all ${count(tried, "failure")}.` };
  }

  #draw() {
    this.#isDue = false;
    const wanted = $("matrix-filter").value.trim().toLowerCase();
    const narrowed = (items, text) => {
      const found = items.filter((item) => text(item).toLowerCase().includes(wanted));
      return found.length ? found : items;
    };
    const columns = worstOf(narrowed(this.#workloads, (each) => each.workload), MOST_COLUMNS, (each) => this.#worst.get(each.workload) ?? 0);
    const badness = (row) => Math.max(0, ...columns.map((each) => BADNESS[row.cells?.get(each.workload)?.verdict] ?? 0));
    const rows = worstOf(narrowed(this.#rows, (row) => `${row.title} ${row.alike.join(" ")}`), MOST_ROWS, badness);
    const heads = columns.map(({ workload, desired }) => el("th", { scope: "col", title: workload }, nameOf(workload), " ", el("small", {}, `×${desired}`)));
    const groups = [...new Set(rows.map((row) => row.kind))].map((kind) => rows.filter((row) => row.kind === kind));
    const bodies = groups.map((group) => el("tbody", {}, ...group.map((row) => this.#row(row, columns))));
    $("matrix").replaceChildren(el("thead", {}, el("tr", {}, el("td"), ...heads)), ...bodies);
    const isCut = rows.length < this.#rows.length || columns.length < this.#workloads.length;
    const cut = isCut ? `Showing ${rows.length} of ${count(this.#rows.length, "failure")} and ${columns.length} of ${count(this.#workloads.length, "workload")}, the worst first. ` : "";
    const isDense = this.#workloads.length > MOST_DETAILED;
    const legend = isDense ? `: ${Object.entries(MARKS).map(([verdict, mark]) => `${mark} ${verdict}`).join(", ")}` : ", and the time to recover";
    $("matrix-note").textContent = `${cut}A cell gives the pods serving at the lowest point and at the end${legend}. ! is below its budget. Click a cell to watch that run.`;
  }

  #row(row, columns) {
    const alike = row.alike.length > 0 && el("small", { title: `These hold like pods: ${row.alike.join(", ")}` }, ` and ${row.alike.length} like it`);
    const cells = columns.map((standing) => el("td", {}, row.cells ? this.#cell(row, row.cells.get(standing.workload) ?? standing) : el("span.muted", {}, "…")));
    return el("tr", {}, el("th", { scope: "row" }, row.title, alike), ...cells);
  }

  #cell(row, { workload, verdict, lowest, final, recovery, belowBudget }) {
    const time = recovery === null ? "" : ` in ${clock(recovery)}`;
    const title = `${row.title}, ${nameOf(workload)}: ${verdict}; lowest ${lowest}, final ${final}${time}${belowBudget ? ", below its budget" : ""}`;
    const button = el("button", { "data-verdict": verdict, title, "aria-label": title, onclick: () => this.watch(row) });
    if (verdict === "unaffected") button.append("·");
    else button.append(el("b", {}, MARKS[verdict], el("span.detail", {}, ` ${verdict}`)), el("span", {}, `${lowest}→${final}`, el("span.detail", {}, time), belowBudget && " !"));
    return button;
  }
}
