import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["bench/.work", ".ci/tools", "dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["webui/browser/**", "scripts/**"], languageOptions: { globals: globals.node } },
];
