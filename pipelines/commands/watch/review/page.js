"use strict";
// The review page. Catalogue (catalogue.cpp) writes the entries. Whatever is in them reaches the page as text nodes and
// attribute values, never as markup.

const BATCH = 60; // cards that are added at a time
const REFRESH_SECONDS = 5;
const COLUMNS = 24; // of a timeline: hours, if it is of a day
const BARS_IN_A_COLUMN = 4;
const ARROWS = { left: "←", right: "→", up: "↑", down: "↓" };
const SPEEDS = [1, 2, 4, 8];

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

// ---- Words

const formatter = (options) => new Intl.DateTimeFormat(undefined, options).format;
const longDate = formatter({ weekday: "long", day: "numeric", month: "long", year: "numeric" });
const shortDate = formatter({ day: "numeric", month: "short" });
const weekday = formatter({ weekday: "short" });
const clockTime = formatter({ timeStyle: "medium" });
const hourName = formatter({ timeStyle: "short" });

const twoDigits = (number) => String(number).padStart(2, "0");
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
const joined = (parts) => parts.filter(Boolean).join(" · ");
const dayKey = (date) => `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;

function span(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

// The later parts of a long event are not events of their own, unless they are all that is in sight.
const countEvents = (events) => events.filter((event) => !event.continued).length || Math.min(events.length, 1);

/** Such as "← 3 → 12", for one line. */
function directions(crossings) {
  return [...groupBy(crossings, (crossing) => [crossing.direction])]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([way, same]) => `${ARROWS[way]} ${same.reduce((sum, { count }) => sum + count, 0).toLocaleString()}`)
    .join("  ");
}

const crossingsByLine = (events) => groupBy(events.flatMap((event) => event.crossings), (crossing) => [crossing.line]);

function summary(events) {
  const objects = events.reduce((sum, event) => sum + event.objects, 0);
  return joined([counted(countEvents(events), "event"), objects && counted(objects, "object")]);
}

function describe(event) {
  const lines = [...crossingsByLine([event])].map(([line, crossings]) => `${line} ${directions(crossings)}`);
  return joined([
    event["scene-change"] && "Scene change",
    event.continued && "Continued",
    event.objects > 0 && counted(event.objects, "object"),
    ...event.regions,
    ...lines,
  ]);
}

const timeOf = (event) => (event.date ? clockTime(event.date) : span(event.time));

// ---- Entries

const sheets = new Map(); // by file name: { stamp, events }
let events = []; // all of them, in the order of the page
let spans = new Map(); // by day: the seconds that its timeline covers

/** An event of a video that states no time of day has that video for its "day", and a place in it for its "hour". */
function toEvent(entry) {
  const event = { regions: [], crossings: [], objects: 0, ...entry };
  if (entry["unix-time"] === undefined) return Object.assign(event, { day: `/${entry.input}`, second: entry.time });
  const date = new Date(1000 * entry["unix-time"]);
  const second = 3600 * date.getHours() + 60 * date.getMinutes() + date.getSeconds();
  return Object.assign(event, { date, day: dayKey(date), second });
}

// The latest first; but a video is gone through from its start.
function inPageOrder(a, b) {
  if (a.date && b.date) return b.date - a.date;
  return Boolean(b.date) - Boolean(a.date) || a.day.localeCompare(b.day) || a.time - b.time;
}

function timelineSpan(first, latestSecond) {
  const columns = first.date ? [3600] : [1, 5, 10, 20, 60, 300, 600, 1200, 3600];
  const least = Math.floor(latestSecond / COLUMNS) + 1;
  return COLUMNS * (columns.find((seconds) => seconds >= least) ?? 3600 * Math.ceil(least / 3600));
}

const placeOnTimeline = (event, parts) => Math.floor((parts * Math.max(event.second, 0)) / spans.get(event.day));

/** A page on disk may not fetch a file, but may run one. Gives what the script passes on, or nothing. */
function load(name, stamp) {
  return new Promise((resolve) => {
    const script = element("script", { src: `index-data/${encodeURIComponent(name)}?${stamp}` });
    script.onload = script.onerror = () => {
      script.remove();
      resolve(script.content);
    };
    document.head.append(script);
  });
}
window.rpcaSheets = window.rpcaSheet = (content) => (document.currentScript.content = content);

/** Returns whether anything has changed. */
async function readSheets() {
  const stamps = await load("sheets.js", Date.now());
  if (!stamps) return false;
  const gone = [...sheets.keys()].filter((name) => !(name in stamps));
  const changed = Object.entries(stamps).filter(([name, stamp]) => sheets.get(name)?.stamp !== stamp);
  gone.forEach((name) => sheets.delete(name));
  const read = async ([name, stamp]) => {
    const entries = await load(name, stamp);
    return entries && sheets.set(name, { stamp, events: entries.map(toEvent) });
  };
  if (!(await Promise.all(changed.map(read))).some(Boolean) && gone.length === 0) return false;

  events = [...sheets.values()].flatMap((sheet) => sheet.events).filter((event) => event.clip || event.snapshot);
  events.sort(inPageOrder);
  spans = new Map();
  for (const [day, its] of groupBy(events, (event) => [event.day])) {
    spans.set(day, timelineSpan(its[0], its.reduce((latest, event) => Math.max(latest, event.second), 0)));
  }
  return true;
}

// ---- Filters. They are kept in the address, so that a view can be bookmarked and Back undoes a choice.

const FACETS = {
  camera: { title: "Camera", of: (event) => [event.camera ?? ""] },
  region: { title: "Region", of: (event) => event.regions },
  line: { title: "Line", of: (event) => [...new Set(event.crossings.map((crossing) => crossing.line))] },
  kind: { title: "Kind", of: (event) => [event["scene-change"] ? "Scene change" : "Motion"] },
  day: { of: (event) => [event.day] },
  hour: { of: (event) => [String(placeOnTimeline(event, COLUMNS))] },
};

const chosen = () => new URLSearchParams(location.hash.slice(1));

/** The events that pass all filters but those named. */
function filtered(...except) {
  const tests = [...chosen()].filter(([facet]) => Object.hasOwn(FACETS, facet) && !except.includes(facet));
  return events.filter((event) => tests.every(([facet, value]) => FACETS[facet].of(event).includes(value)));
}

/** A button that sets the filter, or clears it if it is set. */
function toggle(facet, value, properties, children, along = {}) {
  const pressed = chosen().get(facet) === value;
  const button = element("button", properties, ...children);
  button.setAttribute("aria-pressed", pressed);
  button.dataset.filter = JSON.stringify([facet, value, along]);
  button.onclick = () => {
    const filters = chosen();
    for (const [name, setting] of Object.entries({ ...along, [facet]: pressed ? null : value })) {
      setting === null ? filters.delete(name) : filters.set(name, setting);
    }
    location.hash = filters;
  };
  return button;
}

function drawFacet(facet) {
  const { title, of } = FACETS[facet];
  const values = new Set(events.flatMap(of));
  if (chosen().has(facet)) values.add(chosen().get(facet));
  if (values.size < (facet === "camera" || facet === "kind" ? 2 : 1)) return [];
  const others = filtered(facet);
  const matches = groupBy(others, of);
  const crossings = crossingsByLine(facet === "line" ? others : []);
  const chips = [...values].sort((a, b) => a.localeCompare(b)).map((value) => {
    const count = directions(crossings.get(value) ?? []) || countEvents(matches.get(value) ?? []).toLocaleString();
    return toggle(facet, value, { className: "chip", title: value }, [
      element("span", {}, value || "No name"),
      element("small", {}, count),
    ]);
  });
  return [element("div", { className: "facet", id: `by-${facet}` }, element("small", {}, title), ...chips)];
}

function bar(share, unit, className = "") {
  const node = element("i", { className });
  node.style.height = share > 0 ? `max(3px, ${share} * ${unit})` : "0";
  return node;
}

function drawDays() {
  const matches = groupBy(filtered("day", "hour"), FACETS.day.of);
  const most = Math.max(...[...matches.values()].map(countEvents));
  const days = [...groupBy(events, FACETS.day.of)].map(([day, [{ date, input }]]) => {
    const count = countEvents(matches.get(day) ?? []);
    const gauge = element("span", { className: "gauge" }, element("small", {}, count.toLocaleString()));
    gauge.append(bar(count / most, "2rem"));
    const labels = date ? [weekday(date), shortDate(date)] : ["Video", input.split("/").findLast(Boolean)];
    const children = [gauge, ...labels.map((label) => element("span", {}, label))];
    return toggle("day", day, { title: date ? longDate(date) : input }, children, { hour: null });
  });
  byId("days").replaceChildren(...days);
  byId("days").hidden = days.length < 2 && !chosen().has("day");
}

// ---- The list

function drawTimeline(its) {
  const [{ day, date }] = its;
  const bars = groupBy(its, (event) => [placeOnTimeline(event, COLUMNS * BARS_IN_A_COLUMN)]);
  const busy = (same = []) => same.reduce((sum, event) => sum + Math.max(event.duration, 1), 0);
  const most = Math.max(...[...bars.values()].map(busy));
  const columns = Array.from({ length: COLUMNS }, (_, column) => {
    const slots = Array.from({ length: BARS_IN_A_COLUMN }, (_, i) => bars.get(column * BARS_IN_A_COLUMN + i) ?? []);
    const gauge = element("span", { className: "gauge" });
    for (const slot of slots) {
      gauge.append(bar(Math.sqrt(busy(slot) / most), "100%", slot.some((e) => e["scene-change"]) ? "alarm" : ""));
    }
    const start = date ? hourName(new Date(2001, 0, 15, column)) : span((column * spans.get(day)) / COLUMNS);
    const title = `${start}: ${counted(countEvents(slots.flat()), "event")}`;
    const children = [gauge, element("small", {}, column % 3 === 0 ? start : "")];
    const disabled = slots.flat().length === 0 && chosen().get("hour") !== String(column);
    return toggle("hour", String(column), { title, ariaLabel: title, disabled }, children, { day });
  });
  return element("div", { className: "timeline" }, ...columns);
}

function drawSection(its, visible) {
  const [{ day, date, input }] = its;
  const today = new Date();
  const yesterday = new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1);
  const name = { [dayKey(today)]: "Today", [dayKey(yesterday)]: "Yesterday" }[day] ?? (date ? longDate(date) : input);
  const heading = element("h2", {}, name, element("small", {}, summary(visible)));
  return element("section", {}, heading, drawTimeline(its), element("div", { className: "cards" }));
}

const addressOf = (file) => `./${encodeURIComponent(file)}`;
// The snapshot is replaced when its event ends.
const snapshotOf = (event) => `${addressOf(event.snapshot)}?${event["snapshot-bytes"] ?? event.duration}`;

function drawCard(event) {
  const frame = element("span", { className: "frame" });
  if (event.snapshot) {
    const onerror = ({ target }) => target.remove();
    frame.append(element("img", { loading: "lazy", decoding: "async", alt: "", onerror, src: snapshotOf(event) }));
  }
  const state = event["cut-off"] ? "Cut off" : event.open ? "Recording" : "";
  const length = event["scene-change"] ? "" : span(Math.max(Math.round(event.duration), 1));
  frame.append(element("span", { className: "badge" }, state || `▶ ${length}`));
  const heading = element("span", {}, element("b", {}, timeOf(event)), event.camera ?? "");
  const caption = element("span", { className: "caption" }, heading, element("small", {}, describe(event) || "Motion"));
  const className = event["scene-change"] ? "card alarm" : "card";
  return element("button", { className, title: describe(event), onclick: () => openPlayer(event) }, frame, caption);
}

let listed = []; // the events that pass the filters
let drawn = 0; // how many of them have their card on the page
let days = { whole: new Map(), visible: new Map() };

function drawMore(count) {
  for (const end = Math.min(drawn + count, listed.length); drawn < end; drawn++) {
    const event = listed[drawn];
    if (event.day !== listed[drawn - 1]?.day) {
      byId("list").append(drawSection(days.whole.get(event.day), days.visible.get(event.day)));
    }
    byId("list").lastChild.lastChild.append((event.card ??= drawCard(event)));
  }
  // Observing anew reports at once if the end is still in sight.
  endOfList.disconnect();
  if (drawn < listed.length) endOfList.observe(byId("more"));
}

const endOfList = new IntersectionObserver((changes) => changes.at(-1).isIntersecting && drawMore(BATCH), {
  rootMargin: "1000px",
});

function draw(cards) {
  const focused = document.activeElement.dataset.filter;
  const scrolled = [...document.querySelectorAll(".facet, #days")].map((row) => [row.id, row.scrollLeft]);
  listed = filtered();
  days = { whole: groupBy(filtered("hour"), FACETS.day.of), visible: groupBy(listed, FACETS.day.of) };

  const cameras = [...new Set(events.flatMap(FACETS.camera.of))];
  const camera = chosen().get("camera") ?? (cameras.length === 1 ? cameras[0] : "");
  document.title = byId("title").textContent = camera || "Events";
  byId("totals").replaceChildren(events.length > 0 ? summary(listed) : "");
  if (chosen().toString()) byId("totals").append(" · ", element("a", { href: "#" }, "Show all"));
  byId("filters").replaceChildren(...["camera", "region", "line", "kind"].flatMap(drawFacet));
  drawDays();
  byId("empty").hidden = listed.length > 0;
  byId("empty").textContent = events.length > 0 ? "No event matches." : "Nothing yet. Events appear here as they happen.";
  byId("list").replaceChildren();
  drawn = 0;
  drawMore(cards);

  for (const [id, left] of scrolled) byId(id)?.scrollTo(left, 0);
  const filters = [...document.querySelectorAll("[data-filter]")];
  filters.find((button) => button.dataset.filter === focused)?.focus({ preventScroll: true });
}

// ---- The player

const video = byId("video");
let playing;

function show(event) {
  playing = event;
  const place = listed.indexOf(event);
  const when = event.date ? `${shortDate(event.date)}, ${timeOf(event)}` : timeOf(event);
  byId("player-title").textContent = joined([event.camera, when]);
  byId("details").textContent = joined([describe(event), event.source, "offset" in event && span(event.offset)]);
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place >= listed.length - 1;
  byId("save").hidden = video.hidden = !event.clip;
  byId("snapshot").hidden = byId("picture").hidden = !event.snapshot;
  byId("unplayable").hidden = Boolean(event.clip);
  byId("unplayable").lastElementChild.hidden = !event.clip;
  video.poster = byId("picture").src = byId("snapshot").href = event.snapshot ? snapshotOf(event) : "data:,";
  if (!event.clip) return video.pause();
  byId("save").href = addressOf(event.clip);
  video.src = `${addressOf(event.clip)}#t=${Math.max(event.lead - 1, 0).toFixed(2)}`;
  // A browser may want a tap first, and a clip that it cannot play has its own handler.
  video.play().catch(() => {});
}

// The player has an entry in the history, so that a phone's Back closes it.
function openPlayer(event) {
  history.pushState("player", "");
  byId("player").showModal();
  show(event);
}

function step(by) {
  const event = listed[listed.indexOf(playing) + by];
  if (event) show(event);
}

function refuseClip() {
  video.pause();
  video.hidden = true;
  byId("unplayable").hidden = false;
}

// A clip that was cut off fails at its end, which is no reason to hide it. One whose video is unknown may give its sound.
video.onerror = () => video.played.length === 0 && refuseClip();
video.onloadedmetadata = () => video.videoWidth === 0 && refuseClip();
video.onratechange = () => (byId("speed").textContent = `${video.playbackRate}×`);
byId("speed").onclick = () => {
  video.playbackRate = video.defaultPlaybackRate = SPEEDS[(SPEEDS.indexOf(video.playbackRate) + 1) % SPEEDS.length];
};
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = () => byId("player").close();
byId("player").onclick = ({ target }) => target === byId("player") && target.close();
byId("player").onclose = () => {
  video.removeAttribute("src");
  video.load();
  if (history.state === "player") history.back();
};
window.onpopstate = () => byId("player").close();
window.onkeydown = ({ key, target }) => {
  if (byId("player").open && target !== video) step({ ArrowLeft: -1, ArrowRight: 1 }[key]);
};

// ---- Start, and follow the cameras

async function refresh(first) {
  if (first || !(document.hidden || byId("player").open)) {
    if ((await readSheets()) || first) draw(Math.max(drawn, BATCH));
  }
  setTimeout(refresh, 1000 * REFRESH_SECONDS);
}

window.onhashchange = () => draw(BATCH);
refresh(true);
