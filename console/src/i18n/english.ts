export default import.meta.glob(["./en.json", "../features/*/en.json"], {
  eager: true,
  import: "default",
});
