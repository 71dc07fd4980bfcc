import { defineConfig } from "vite";

// One script and one style sheet under fixed names, which the Rust crate embeds.
export default defineConfig({
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 900,
    license: { fileName: "licenses.md" },
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
});
