import { defineConfig } from "vite";

// Two scripts and a style sheet under fixed names, which the Rust crate embeds.
export default defineConfig({
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 900,
    license: { fileName: "licenses.md" },
    rolldownOptions: { output: { entryFileNames: "app.js", chunkFileNames: "[name].js", assetFileNames: "app[extname]" } },
  },
});
