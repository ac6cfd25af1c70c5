import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-len": ["error", 120],
      // Names from the library stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["daemon/web/**"], languageOptions: { ecmaVersion: 2022, globals: globals.browser } },
  { files: ["daemon/web/perf.js"], languageOptions: { sourceType: "script" } },
  // Tests run in Node, and hand some of their functions to the page.
  { files: ["tests/browser/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { ignores: ["daemon/web/**", "tests/browser/**"], languageOptions: { globals: globals.node } },
];
