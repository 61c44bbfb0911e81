// The browser of the tables that the policy allows.
import * as api from "./api.js";
import { button, counted, element, find, visible } from "./dom.js";

const MAX_SHOWN = 200; // beyond it, filtering is quicker than scrolling
const FEW = 4; // so few tables are shown open

/** @param {Table["columns"][number]} column */
function columnItem({ name, type, primary_key, description }) {
  const item = element(
    "li",
    "",
    visible(name),
    primary_key && element("span", "badge", "key"),
    element("span", "aside", type.toLowerCase()),
  );
  item.title = description ?? "";
  return item;
}

/** @param {Table} table @param {(table: Table) => void} preview */
function tableItem(table, preview) {
  const size = table.view ? "view" : table.rows === undefined ? "" : counted(table.rows, "row");
  return element(
    "details",
    "",
    element("summary", "", visible(table.sql_name), element("span", "aside", size)),
    table.description && element("p", "muted", visible(table.description)),
    element("ul", "", ...table.columns.map(columnItem)),
    button("Show rows", "quiet", () => preview(table)),
  );
}

/** @param {(table: Table) => void} preview */
export async function showSchema(preview) {
  /** @type {HTMLInputElement} */
  const filter = find("#table-filter");
  const note = find("#table-note");
  /** @type {Table[]} */
  let tables;
  try {
    ({ tables } = await api.get("schema"));
  } catch (error) {
    note.textContent = String(error);
    return;
  }
  const list = () => {
    const wanted = filter.value.trim().toLowerCase();
    const found = tables.filter(({ sql_name, columns }) =>
      [sql_name, ...columns.map(({ name }) => name)].some((name) =>
        name.toLowerCase().includes(wanted),
      ),
    );
    const items = found.slice(0, MAX_SHOWN).map((table) => tableItem(table, preview));
    for (const item of items) item.open = found.length <= FEW;
    find("#table-list").replaceChildren(...items);
    note.textContent =
      items.length < tables.length ? `${items.length} of ${counted(tables.length, "table")}` : "";
  };
  filter.oninput = list;
  list();
}
