import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from "@tanstack/react-router";
import { type ReactNode, Suspense } from "react";
import { ErrorState, Loading } from "@/kit/states";
import { Missing, PageFrame } from "./PageFrame";
import { registry, type Screen } from "./registry";
import { Shell } from "./Shell";

export function buildRouter() {
  const root = createRootRoute();
  const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Shell });

  const routeOf = (screen: Screen) => {
    const Page = lazyRouteComponent(screen.page as () => Promise<{ default: () => ReactNode }>);
    const Framed = () => (
      <PageFrame screen={screen}>
        <Suspense fallback={<Loading />}>
          <Page />
        </Suspense>
      </PageFrame>
    );
    const open = screen.layout === "open";
    return createRoute({
      getParentRoute: () => (open ? root : shell),
      path: screen.path,
      component: open ? Page : Object.assign(Framed, { preload: Page.preload }),
      // What was typed about one thing must not stay on the screen of another.
      remountDeps: ({ params }) => params,
    });
  };

  const { open = [], signedIn = [] } = Object.groupBy(registry.routes, (screen) =>
    screen.layout === "open" ? "open" : "signedIn",
  );
  const missing = createRoute({ getParentRoute: () => shell, path: "$", component: Missing });
  return createRouter({
    routeTree: root.addChildren([
      shell.addChildren([...signedIn.map(routeOf), missing]),
      ...open.map(routeOf),
    ]),
    basepath: "/console",
    defaultPreload: "intent",
    defaultErrorComponent: ({ error }) => (
      <ErrorState error={error} retry={() => location.reload()} />
    ),
    // The default reads values as JSON, which would turn the id "007" into a number.
    parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
    stringifySearch: (values) => {
      const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
      return given.length ? `?${new URLSearchParams(given)}` : "";
    },
  });
}
