import { useTranslation } from "react-i18next";
import { DataTable, type Schemas, Section } from "@/kit";

interface Invoice {
  number: string | null;
  date: string;
  customer_name: string | null;
  customer_phone: string | null;
  total_text: string;
}

/** What each of a run's searches of Zauru found. */
export default function RunInvoices({ run }: { run: Schemas["RunDetail"] }) {
  const { t } = useTranslation("crm");
  const searches = (run.context.zauru ?? {}) as Record<string, { items: Invoice[] }>;
  return Object.entries(searches)
    .filter(([, { items }]) => items.length)
    .map(([key, { items }]) => (
      <Section key={key} title={t("invoices", { key })}>
        <DataTable
          label={t("invoices", { key })}
          rows={items}
          columns={[
            { header: t("invoiceNumber"), cell: (one) => one.number ?? "—" },
            { header: t("date"), cell: (one) => one.date },
            { header: t("customer"), cell: (one) => one.customer_name ?? "—" },
            { header: t("phone"), cell: (one) => one.customer_phone ?? "—" },
            { header: t("total"), align: "right", cell: (one) => one.total_text },
          ]}
        />
      </Section>
    ));
}
