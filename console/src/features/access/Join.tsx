import { PasswordInput, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { ApiError, api, dataOf, Form, Loaded, type Schemas, TextLink, useApiForm } from "@/kit";
import { enter, Gate, language } from "./Gate";
import { newProject, ProjectFields } from "./NewProject";

type Link = Schemas["LinkInfo"];

/** Where a first owner's link, an invitation and a password reset all lead. */
export default function Join() {
  const { t } = useTranslation("access");
  const token = useLocation().hash;
  const opened = useQuery({
    queryKey: ["link", token],
    queryFn: async () => ({
      link: await dataOf(api.POST("/api/links/inspect", { body: { token } })),
      session: await dataOf(api.GET("/api/session")).catch(() => null),
    }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (opened.data) return <Accept key={token} token={token} {...opened.data} />;
  const spent = opened.error instanceof ApiError && opened.error.status === 404;
  const footer = <TextLink to="/sign-in">{t("signIn.back")}</TextLink>;
  if (spent)
    return <Gate title={t("join.spent")} description={t("join.spentHint")} footer={footer} />;
  return (
    <Gate title={t("loading")}>
      <Loaded query={opened}>{() => null}</Loaded>
    </Gate>
  );
}

function Accept(props: { token: string; link: Link; session: Schemas["Session"] | null }) {
  const { token, link, session } = props;
  const { t } = useTranslation("access");
  const createsProject = !link.projects.length;
  const isKnown =
    link.kind === "invitation" && session?.has_password && session.member.email === link.email;
  const form = useApiForm({
    initialValues: {
      ...newProject(),
      name: link.name ?? "",
      email: link.email ?? "",
      password: "",
    },
    submit: ({ password, project_name, timezone, ...person }) =>
      dataOf(
        api.POST("/api/links/accept", {
          headers: { "X-CSRF-Token": session?.csrf_token },
          body: {
            ...person,
            ...(createsProject && { project_name, timezone }),
            token,
            locale: language(),
            password: isKnown ? null : password,
          },
        }),
      ),
    onSuccess: ({ project }) => enter(`/?project=${project.id}`),
  });
  const projects = link.projects.join(", ");
  const words = createsProject ? "first" : link.kind;
  return (
    <Gate
      title={t(`join.${words}.title`, { projects })}
      description={t(`join.${words}.hint`, { projects })}
    >
      <Form form={form} submitLabel={t(`join.${words}.submit`)}>
        <TextInput
          label={t("email")}
          inputMode="email"
          autoComplete="username"
          readOnly={link.kind !== "setup"}
          variant={link.kind === "setup" ? "default" : "filled"}
          required={link.kind === "setup"}
          {...form.getInputProps("email")}
        />
        {link.kind !== "reset" && (
          <TextInput
            label={t("yourName")}
            autoComplete="name"
            required
            {...form.getInputProps("name")}
          />
        )}
        {!isKnown && (
          <PasswordInput
            label={t(link.kind === "reset" ? "newPassword" : "password")}
            description={t(createsProject ? "passwordHint" : "join.samePassword")}
            autoComplete="new-password"
            minLength={10}
            required
            {...form.getInputProps("password")}
          />
        )}
        {createsProject && <ProjectFields form={form} />}
      </Form>
    </Gate>
  );
}
