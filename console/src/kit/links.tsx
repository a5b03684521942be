import { Anchor, type AnchorProps, Button, type ButtonProps } from "@mantine/core";
import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";

type Values = Record<string, string | null | undefined>;

interface Target {
  /** Such as `/subscribers/$id`. Put what users named in `params`, which escapes it. */
  to: string;
  params?: Record<string, string>;
  search?: Values;
  children: ReactNode;
}

export function TextLink({ to, params, search, ...props }: Target & AnchorProps) {
  const link = (root: object) => <Link {...root} to={to} params={params} search={search} />;
  return <Anchor inherit renderRoot={link} {...props} />;
}

export function ButtonLink({ to, params, search, ...props }: Target & ButtonProps) {
  const link = (root: object) => <Link {...root} to={to} params={params} search={search} />;
  return <Button renderRoot={link} {...props} />;
}

/** `go("/workflows/$key", { params: { key } })` */
export function useGo() {
  const navigate = useNavigate();
  return (to: string, options?: Omit<Target, "to" | "children"> & { replace?: boolean }) =>
    navigate({ to, ...options });
}

export function usePathParams(): Record<string, string> {
  return useParams({ strict: false });
}

/** Filters and tabs live in the address, so that it can be shared. The setter merges. */
export function useQueryParams(): [Record<string, string | undefined>, (change: Values) => void] {
  const navigate = useNavigate();
  const set = (change: Values) =>
    void navigate({ to: ".", search: (now: Values) => ({ ...now, ...change }), replace: true });
  return [useSearch({ strict: false }), set];
}
