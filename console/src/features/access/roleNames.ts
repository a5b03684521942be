import i18next from "i18next";
import { $api } from "@/kit";

const BUILT_IN = ["owner", "admin", "editor", "viewer"];

export const useRoles = () => $api.useQuery("get", "/api/roles");

export const roleLabel = (name: string) =>
  BUILT_IN.includes(name) ? i18next.t(`access:roles.names.${name}`) : name;
