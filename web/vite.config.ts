import type { UserConfig } from 'vite'

export default {
  // Relative addresses let a proxy serve the gateway under a path.
  base: './',
  logLevel: 'warn',
  // The content security policy admits no `data:` address.
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    cssTarget: 'chrome120',
  },
} satisfies UserConfig
