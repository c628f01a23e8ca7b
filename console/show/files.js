// The Files tab, and all that goes up to the kiosk.
import { ApiError, api } from "../lib/api.js";
import { el, icon } from "../lib/dom.js";
import { ask, button, field, toast } from "../lib/ui.js";
import { MAIN_FILE, PATIENT, address } from "./draft.js";
import { attempt, redraw } from "./inputs.js";
import { sizeInWords } from "./values.js";

/** @typedef {import("../show.js").Editor} Editor */

const SHOWN_AT_FIRST = 100;
const MAX_PREVIEW_BYTES = 4e6;
const FONT = /\.(ttf|otf|ttc|otc|woff2?)$/i;
const SHEET = /\.[ct]sv$/i;
const AT_THE_TOP = /\.(csv|tsv|json|conf)$/i;

/**
 * Unlike fetch, this tells how far it has got.
 * @param {Editor} editor
 * @param {string} url
 * @param {File} file
 * @returns {Promise<import("./draft.js").State>}
 */
function upload({ progress }, url, file) {
  const request = new XMLHttpRequest();
  const bar = el("progress", { max: file.size, value: 0 });
  const row = el(
    "div",
    { class: "upload" },
    el("span", {}, `Sending ${file.name}`),
    bar,
    button("Stop", () => request.abort(), { class: "quiet" }),
  );
  progress.append(row);
  return new Promise((resolve, reject) => {
    request.upload.onprogress = (event) => (bar.value = event.loaded);
    request.onloadend = () => {
      row.remove();
      if (request.status === 200) resolve(request.response);
      else
        reject(
          new ApiError(request.status, request.response ?? { error: `${file.name} was not sent.` }),
        );
    };
    request.open("PUT", url);
    request.responseType = "json";
    request.send(file);
  });
}

/**
 * @param {Editor} editor
 * @param {File} file
 */
async function addZip(editor, file) {
  const words = el(
    "p",
    {},
    `The show in ${file.name} replaces the draft. The screen changes only when you publish.`,
  );
  if (!(await ask({ title: "Open this show?", verb: "Open" }, words))) return;
  const { draft, stage } = editor;
  await draft.change(() => upload(editor, `/api/show/zip?revision=${draft.state.revision}`, file));
  stage.go("");
}

/**
 * A spreadsheet seldom has the name that the show reads, and under its own it would change nothing.
 * @param {string} own  the path that it would have as a new file
 * @param {string[]} tables
 * @returns {Promise<string | undefined>} the path to give it
 */
async function askWhichTable(own, tables) {
  const stem = (/** @type {string} */ path) => path.replace(/^.*\/|\.\w+$/g, "").toLowerCase();
  const menu = el(
    "select",
    {},
    tables.map((path) => el("option", { value: path }, path)),
    el("option", { value: own }, "Nothing: it is a new table"),
  );
  menu.value = tables.find((path) => stem(own).includes(stem(path))) ?? tables[0];
  const hint = el("p");
  const describe = async () => {
    const path = menu.value;
    const sheet = await api("GET", address("table", path)).catch(() => undefined);
    const columns = sheet?.rows[sheet.header]?.join(", ");
    if (path === menu.value)
      hint.textContent = columns ? `Give it the same column names: ${columns}.` : "";
  };
  menu.onchange = describe;
  await describe();
  const question = { title: `Use ${own}?`, verb: "Use it" };
  return (await ask(question, field("In place of", menu), hint)) ? menu.value : undefined;
}

/**
 * @param {import("./draft.js").Draft} draft
 * @param {string} name
 * @param {string} folder  "" to go by its kind
 * @returns {Promise<string | undefined>} where a file is to go, unless the user thinks better of it
 */
async function choosePath(draft, name, folder) {
  const usual = FONT.test(name) ? `fonts/${name}` : AT_THE_TOP.test(name) ? name : `art/${name}`;
  const path = folder ? `${folder}/${name}` : (draft.pathOf(name) ?? usual);
  const tables = draft.tables();
  if (draft.idOf(path)) {
    const words = el("p", {}, `The show already has ${path}.`);
    return (await ask({ title: "Replace the file?", verb: "Replace" }, words)) ? path : undefined;
  }
  return SHEET.test(name) && tables.length > 0 ? askWhichTable(path, tables) : path;
}

/**
 * @param {Editor} editor
 * @param {File} file
 * @param {string} folder  "" to go by its kind
 * @returns {Promise<string | undefined>} its path, if it is new
 */
async function addFile(editor, file, folder) {
  const { draft } = editor;
  const ids = new Map(draft.state.files.map(({ path, id }) => [path, id]));
  const path = await choosePath(draft, file.name.normalize(), folder);
  if (!path) return undefined;
  const id = ids.get(path) ?? "";
  // Outside the queue, so that editing goes on while a video is sent.
  await upload(editor, `${address("files", path)}?id=${id}`, file);
  await draft.change(() => api("GET", "/api/show"));
  toast(`${id ? "Replaced" : "Added"} ${path}.`);
  return id ? undefined : path;
}

/**
 * A size for a picture that fits well inside the stage.
 * @param {File} file
 * @param {number[]} stage
 */
async function fittingSize(file, [width, height]) {
  const image = await createImageBitmap(file).catch(() => undefined);
  if (!image) return [Math.round(Math.min(width, height) / 2), 0];
  const scale = Math.min(1, width / 2 / image.width, height / 2 / image.height);
  return [Math.max(1, Math.round(image.width * scale)), 0];
}

/**
 * @param {Editor} editor
 * @param {File[]} files
 * @param {boolean} onStage  whether new pictures and videos join the scene too
 * @param {string} folder
 */
export async function addFiles(editor, files, onStage, folder = "") {
  for (const file of files) {
    await attempt(async () => {
      if (/\.zip$/i.test(file.name)) return addZip(editor, file);
      const path = await addFile(editor, file, folder);
      const kind = editor.draft.state.files.find((each) => each.path === path)?.kind;
      if (!onStage || (kind !== "picture" && kind !== "video")) return undefined;
      return editor.addLayer({ file: path, size: await fittingSize(file, editor.stage.size) });
    });
  }
}

/**
 * @param {Editor} editor
 * @param {boolean} onStage
 * @param {string} [folder]
 */
export function chooseFiles(editor, onStage, folder) {
  const { chooser } = editor;
  chooser.value = "";
  chooser.onchange = () => addFiles(editor, [...(chooser.files ?? [])], onStage, folder);
  chooser.click();
}

/** @type {Map<string, Promise<string>>} by id */
const previews = new Map();

/**
 * In an <img> an SVG runs nothing, and a data: address opened by itself is not of this site.
 * @param {import("./draft.js").ShowFile} file
 */
function preview({ path, id, kind, bytes }) {
  if (kind !== "picture" || bytes > MAX_PREVIEW_BYTES)
    return el("span", { class: "thumb" }, path.split(".").at(-1));
  const image = el("img", { class: "thumb", alt: "" });
  const load = async () => {
    const type = /\.svg$/i.test(path) ? "image/svg+xml" : "image/png";
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([await (await fetch(address("files", path))).blob()], { type }));
    return new Promise((resolve) => (reader.onload = () => resolve(reader.result)));
  };
  const watcher = new IntersectionObserver(async ([{ isIntersecting }]) => {
    if (!isIntersecting) return;
    watcher.disconnect();
    if (!previews.has(id))
      previews.set(
        id,
        load().catch(() => ""),
      );
    image.src = (await previews.get(id)) ?? "";
  });
  watcher.observe(image);
  return image;
}

/**
 * @param {Editor} editor
 * @param {import("./draft.js").ShowFile} file
 */
function drawFile(editor, file) {
  const { draft, stage } = editor;
  const { path, id, kind, bytes } = file;
  const name = path.split("/").at(-1);
  const remove = () => draft.change(() => api("DELETE", address("files", path), { id }, PATIENT));
  const use = () =>
    editor.addLayer({ file: path, size: [Math.round(Math.min(...stage.size) / 2), 0] });
  return el(
    "li",
    {},
    preview(file),
    el(
      "div",
      {},
      el("a", { href: address("files", path), download: name }, name),
      el("small", {}, sizeInWords(bytes)),
    ),
    ["picture", "video"].includes(kind) &&
      button("Use", use, { class: "quiet", "aria-label": `Put ${name} in the scene` }),
    path !== MAIN_FILE &&
      button(icon("cross"), remove, { class: "quiet", "aria-label": `Remove ${name}` }),
  );
}

/**
 * @param {Editor} editor
 * @returns {import("../show.js").Tab}
 */
export function filesTab(editor) {
  const element = el("div", { class: "stack" });
  let shown = SHOWN_AT_FIRST;
  let drawn = "";
  const update = () => {
    const { files, content } = editor.draft.state;
    if (drawn === content + shown) return;
    drawn = content + shown;
    const folderOf = (/** @type {{path: string}} */ { path }) =>
      path.split("/").slice(0, -1).join("/");
    const folders = [...new Set(files.map(folderOf))].sort();
    const showMore = () => {
      shown += SHOWN_AT_FIRST;
      update();
    };
    redraw(
      element,
      el(
        "div",
        { class: "drop" },
        button([icon("upload"), "Add files"], () => chooseFiles(editor, false)),
        el(
          "small",
          {},
          "Or drop them here: pictures, fonts, video, sounds, CSV tables, or a show as a zip.",
        ),
        el(
          "a",
          { class: "button quiet", href: "/api/show/zip", download: "show.zip" },
          icon("download"),
          "Download as a zip",
        ),
      ),
      folders.flatMap((folder) => {
        const own = files.filter((file) => folderOf(file) === folder);
        const add = button([icon("plus"), "Add"], () => chooseFiles(editor, false, folder), {
          class: "quiet",
          "aria-label": `Add to ${folder}`,
        });
        return [
          folder && el("div", { class: "row apart" }, el("h3", {}, folder), add),
          el(
            "ul",
            { class: "files" },
            own.slice(0, shown).map((file) => drawFile(editor, file)),
          ),
          own.length > shown && button("Show more", showMore),
        ];
      }),
    );
  };
  return { element, update };
}
