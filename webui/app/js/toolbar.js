// The buttons beside the search box, and dropping a picture on the page.
import { live } from "./api.js";
import { byId, fill, h, icon, iconButton, notify } from "./dom.js";
import { toggleFilters } from "./filters.js";
import { showHelp } from "./keys.js";
import { findLike } from "./lists.js";

const root = document.documentElement;

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
}

export function startToolbar() {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  const chooser = h("input", {
    type: "file",
    hidden: true,
    onchange: () => chooser.files?.[0] && findLike(chooser.files[0]),
  });
  fill(
    byId("tools"),
    live && [
      h(
        "button",
        {
          id: "filters-button",
          class: "button quiet",
          "aria-label": "Filters",
          "aria-pressed": "false",
          onclick: toggleFilters,
        },
        icon("filter"),
        h("span", { class: "wide" }, "Filters"),
      ),
      iconButton("picture", "Search by a picture", { class: "quiet", onclick: () => chooser.click() }),
      chooser,
      iconButton("copies", "Copies", { class: "quiet", href: "#/duplicates" }),
    ],
    iconButton("theme", "Light or dark", { class: "quiet", onclick: switchTheme }),
    h("span", { class: "wide" }, iconButton("help", "Keys and search", { class: "quiet", onclick: showHelp })),
  );
  if (!live) return;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    notify("Drop the picture to find those like it.");
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    notify();
    if (event.dataTransfer?.files[0]) findLike(event.dataTransfer.files[0]);
  });
}
