/** What a new template or layout begins as. */
import i18next from "i18next";
import type { Document, Format } from "./document";

const page = (inside: string) => `<!doctype html>
<html>
<head>
  <meta name="viewport" content="width=device-width, initial-scale=1">
</head>
<body style="margin: 0; padding: 24px 12px; background: #f3f4f6;">
  <div style="max-width: 540px; margin: 0 auto; padding: 24px; background: #ffffff; font: 16px/1.5 Arial, sans-serif; color: #1b1e25;">
${indented(inside, 4)}
  </div>
</body>
</html>
`;

const mjml = (inside: string) => `<mjml>
  <mj-head>
    <mj-attributes>
      <mj-all font-family="Arial, sans-serif" />
      <mj-text font-size="16px" line-height="1.5" />
    </mj-attributes>
  </mj-head>
  <mj-body background-color="#f3f4f6">
${indented(inside, 4)}
  </mj-body>
</mjml>
`;

const section = (inside: string) => `<mj-section background-color="#ffffff">
  <mj-column>
    <mj-text>
${indented(inside, 6)}
    </mj-text>
  </mj-column>
</mj-section>`;

const indented = (text: string, spaces: number) => text.replace(/^/gm, " ".repeat(spaces));

export function starter(
  name: string,
  format: Format,
  isLayout: boolean,
  layout: string | null,
): Document {
  const whole = format === "html" ? page : mjml;
  if (isLayout) return { name, is_layout: true, [format]: whole("{{ content }}") };
  const words = `<p>${i18next.t("templates:starter.hello")}{% if subscriber.name %}, {{ subscriber.name }}{% endif %}.</p>
<p>${i18next.t("templates:starter.body")}</p>`;
  const body = format === "html" ? words : section(words);
  // The name is plain text, and a subject is Liquid.
  const subject = name.replace(/\{(?=[{%])/g, "{ ");
  return { name, layout, subject, [format]: layout ? body : whole(body) };
}
