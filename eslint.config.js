// What `make lint` asks of all JavaScript.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "proto/js/types/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 120 }],
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Names come from scenes and players, so nothing may be parsed as HTML.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Use text." })),
      ],
    },
  },
];
