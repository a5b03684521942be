/** Lets a library add a `<style>` under the content security policy. */
export const nonce = document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? "";
