const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  { ignores: ['build/', '.cache/'] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      curly: ['error', 'multi-line'],
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { ignores: ['ops/ui/assets/**'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  { files: ['**/*.mjs'], languageOptions: { sourceType: 'module' } },
  { files: ['ops/ui/assets/*.js'], languageOptions: { sourceType: 'module', globals: globals.browser } },
  { files: ['ops/ui/verifier/*.js'], languageOptions: { globals: globals.browser } },
];
