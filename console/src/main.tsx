import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "@fontsource-variable/inter/wght.css";
import "./app/theme.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client";
import { nonce } from "./app/nonce";
import { register } from "./app/registry";
import { buildRouter } from "./app/router";
import { theme, themeVariables } from "./app/theme";
import { startTranslations } from "./i18n";
import { Confirmations } from "./kit/confirm";

setNonce(nonce);
register(import.meta.glob("./features/*/index.{ts,tsx}", { eager: true, import: "default" }));

// A page left open across an upgrade asks for files that are gone.
window.addEventListener("vite:preloadError", () => {
  if (Date.now() - Number(sessionStorage.getItem("rumbo.reloaded")) < 60_000) return;
  sessionStorage.setItem("rumbo.reloaded", String(Date.now()));
  location.reload();
});

startTranslations().then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <MantineProvider
      theme={theme}
      cssVariablesResolver={themeVariables}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <QueryClientProvider client={queryClient}>
        <RouterProvider router={buildRouter()} />
        <Confirmations />
        <Notifications position="top-center" limit={3} />
      </QueryClientProvider>
    </MantineProvider>,
  ),
);
