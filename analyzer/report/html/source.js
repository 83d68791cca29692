// A kernel's source, each line shaded by its share of the predicted time.

const MEMORY_LIMITS = ["dram", "l2", "l1", "atomics"];

// The work that an ideal kernel would still do, by line, in the unit of what bounds this one.
function necessaryWork(launch) {
  const bound = launch.limits[0]?.[0];
  const accesses = launch.accesses.filter((access) => bound === "l1" || access.memory !== "shared");
  if (MEMORY_LIMITS.includes(bound) && accesses.length > 0) return accesses.map((access) => [access.at, access.ideal]);
  return launch.instructions;
}

// A lost point is a percent of the time, and has its line. The score is the rest.
function timeShares(launch) {
  const shares = new Map();
  const add = (at, share) => shares.set(placeKey(at), (shares.get(placeKey(at)) ?? 0) + share);
  if (!launch.score) return shares;
  for (const [, at, points] of launch.losses) add(at, points);
  const work = necessaryWork(launch);
  const total = sum(work.map(([, amount]) => amount));
  for (const [at, amount] of work) add(at, (launch.score[0] * amount) / (total || 1));
  return shares;
}

// The kernel's own lines, then those elsewhere that cost something: called functions, the launch.
function shownPlaces(kernel, shares) {
  const own = [];
  for (let line = kernel.first; line <= kernel.last; line++) own.push([kernel.at[0], line]);
  const known = new Set(own.map(placeKey));
  const others = [...shares]
    .filter(([key, share]) => key && !known.has(key) && share >= 0.5)
    .map(([key]) => key.split(",").map(Number))
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...own, ...others].filter((at) => sourceText(at) !== undefined);
}

const sourceText = (at) => data.files[at[0]].lines[at[1]];

function highlighted(text) {
  const tokens =
    /(\/\/.*|^\s*#\s*\w+|\b(?:__\w+__|if|else|for|while|do|return|break|continue|const|constexpr|template|typename|void|bool|char|int|unsigned|long|float|double|size_t|auto|extern|static)\b)/;
  return text.split(tokens).map((piece, i) => (i % 2 ? el(piece.startsWith("//") ? "span.dim" : "span.keyword", piece) : piece));
}

function accessChips(launch, at) {
  const chips = new Map();
  for (const access of launch.accesses.filter((candidate) => placeKey(candidate.at) === placeKey(at))) {
    const text = `${access.variable ?? access.memory} ${access.kind}: ${access.pattern}`;
    chips.set(text, el(isWasteful(access) ? "span.chip.poor" : "span.chip", { title: accessText(access) }, text));
  }
  return [...chips.values()];
}

function sourceCard(kernel, launch) {
  const shares = timeShares(launch);
  const places = kernel.at ? shownPlaces(kernel, shares) : [];
  if (places.length === 0) return card("Source", null, el("p.dim", "The source was not at hand when this report was made."));
  const pressure = new Map(kernel.pressure.map(([at, registers]) => [placeKey(at), registers]));
  const hottest = largest([...shares.values()]) || 1;
  const rows = places.map((at, i) => {
    const share = shares.get(placeKey(at)) ?? 0;
    const jumps = i > 0 && (at[0] !== places[i - 1][0] || at[1] !== places[i - 1][1] + 1);
    return [
      jumps && el("tr.jump", el("td", { colspan: 3 }), el("td", placeText(at))),
      el(
        "tr",
        { style: `--heat:${share / hottest}` },
        el("td.number", share >= 0.5 && percent(share)),
        el(placeKey(at) === placeKey(kernel.peak) ? "td.number.peak" : "td.number.dim", pressure.get(placeKey(at))),
        el("td.number.dim", at[1]),
        el("td.code", highlighted(sourceText(at)), accessChips(launch, at)),
      ),
    ];
  });
  const titles = el("tr", ["time", "live", "line"].map((title) => el("th.number", title)), el("th"));
  const live = kernel.live.slice(0, 8).map(([name, registers]) => `${name} (${registers})`);
  const drifted = !sourceText(kernel.at)?.includes(kernel.family.split("::").at(-1));
  return card(
    "Source",
    "shaded by each line's share of the predicted time, with its live registers",
    drifted && el("p.fair", "The kernel's name is not on its line: a macro makes it, or the file has changed since the run."),
    el("div.scroll", el("table.source", el("thead", titles), el("tbody", rows))),
    live.length > 0 && el("p.hint", `Live at the peak, ${placeText(kernel.peak)}: ${live.join(", ")}`),
  );
}
