export default import.meta.glob(["./es.json", "../features/*/es.json"], {
  eager: true,
  import: "default",
});
