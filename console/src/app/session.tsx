import { Center, Loader } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect } from "react";
import { ApiError, api, dataOf, sessionHeaders } from "@/api/client";
import { ErrorState } from "@/kit/states";
import type { Restricted } from "./registry";

const SYSTEM_PROJECT = "00000000-0000-4000-8000-000000000001";
const PROJECT = "rumbo.project";

/** Each tab keeps its own project. A new one starts where a link says, or where the last one was. */
function wantedProject() {
  const linked = new URLSearchParams(location.search).get("project");
  return linked ?? sessionStorage.getItem(PROJECT) ?? localStorage.getItem(PROJECT);
}

async function loadSession() {
  const wanted = wantedProject();
  if (wanted) sessionHeaders["X-Rumbo-Project"] ??= wanted;
  const session = await dataOf(api.GET("/api/session"));
  // What is on screen belongs to the old project, and must not be saved into another.
  if (sessionHeaders["X-CSRF-Token"] && sessionHeaders["X-Rumbo-Project"] !== session.project.id) {
    switchProject(session.project.id);
    return new Promise<never>(() => {});
  }
  sessionHeaders["X-Rumbo-Project"] = session.project.id;
  sessionHeaders["X-CSRF-Token"] = session.csrf_token;
  for (const storage of [sessionStorage, localStorage])
    storage.setItem(PROJECT, session.project.id);
  const can = (permission: string) => session.permissions.includes(permission);
  const allows = ({ permission, testOnly, systemOnly }: Restricted) =>
    (!permission || can(permission)) &&
    (!testOnly || session.project.is_test) &&
    (!systemOnly || session.project.id === SYSTEM_PROJECT);
  return { ...session, can, allows, switchProject };
}

/** Loads the page afresh, so that nothing of the other project is left in memory. */
function switchProject(id: string) {
  sessionStorage.setItem(PROJECT, id);
  location.assign("/console/");
}

// Screens before signing in have slots too, which show what is open to all.
const SessionContext = createContext({
  allows: ({ permission, testOnly, systemOnly }: Restricted) =>
    !(permission || testOnly || systemOnly),
} as Awaited<ReturnType<typeof loadSession>>);

/** Who is signed in, to which project, and what they `can` do. Not for `open` screens. */
export const useSession = () => use(SessionContext);

export function SignedIn({ children }: { children: ReactNode }) {
  const { data, error, refetch } = useQuery({ queryKey: ["session"], queryFn: loadSession });
  const signedOut = error instanceof ApiError && error.status === 401;
  useEffect(() => {
    if (!signedOut || location.pathname.endsWith("/sign-in")) return;
    const next = location.pathname.replace(/^\/console/, "") + location.search;
    location.replace(`/console/sign-in?${new URLSearchParams({ next })}`);
  }, [signedOut]);
  if (data) return <SessionContext value={data}>{children}</SessionContext>;
  return (
    <Center h="100dvh">
      {error && !signedOut ? <ErrorState error={error} retry={refetch} /> : <Loader size="sm" />}
    </Center>
  );
}
