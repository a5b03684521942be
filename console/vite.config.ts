import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/console/",
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  // The server puts a fresh nonce in its place for each page that it serves.
  html: { cspNonce: "CSP_NONCE" },
  build: {
    outDir: "../src/rumbo/console/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 900,
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "shell", tags: ["$initial"] }] } },
    },
  },
  server: {
    proxy: { "^/(api/|console/frame)": process.env.RUMBO_URL ?? "http://127.0.0.1:8400" },
  },
});
