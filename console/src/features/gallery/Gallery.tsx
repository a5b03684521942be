import {
  Button,
  Card,
  Modal,
  MultiSelect,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useSellers } from "@/features/crm/sellers";
import WorkflowGraph from "@/features/workflows/WorkflowGraph";
import {
  $api,
  api,
  Form,
  Loaded,
  PageHeader,
  type Schemas,
  serverText,
  useApiForm,
  useGo,
  useSession,
} from "@/kit";

type Template = Schemas["WorkflowTemplate"];

export default function Gallery() {
  const { t } = useTranslation("gallery");
  const templates = $api.useQuery("get", "/api/workflow-templates");
  const [chosen, choose] = useState<Template>();
  return (
    <>
      <PageHeader title={t("title")} description={t("description")} />
      <Loaded query={templates}>
        {({ items }) =>
          ["conversation", "campaign"].map((category) => (
            <Stack key={category} component="section" gap="sm" mb="xl">
              <Title order={2}>{t(`categories.${category}`)}</Title>
              <SimpleGrid cols={{ base: 1, sm: 2, lg: 3 }}>
                {items
                  .filter((template) => template.category === category)
                  .map((template) => (
                    <Card key={template.id} component="article">
                      <Title order={3}>{serverText(template.title)}</Title>
                      <Text c="dimmed" mt={4} mb="md" flex={1}>
                        {serverText(template.description)}
                      </Text>
                      <Button variant="default" onClick={() => choose(template)}>
                        {t("open")}
                      </Button>
                    </Card>
                  ))}
              </SimpleGrid>
            </Stack>
          ))
        }
      </Loaded>
      <Modal
        opened={Boolean(chosen)}
        onClose={() => choose(undefined)}
        size={820}
        title={chosen && serverText(chosen.title)}
      >
        {chosen && <Preview template={chosen} onCancel={() => choose(undefined)} />}
      </Modal>
    </>
  );
}

function Preview({ template, onCancel }: { template: Template; onCancel: () => void }) {
  const { t } = useTranslation("gallery");
  const go = useGo();
  const sellers = useSellers();
  const form = useApiForm({
    initialValues: { key: template.id, sellers: [] as string[] },
    submit: async (body) => {
      await api.POST("/api/workflow-templates/{id}/drafts", {
        params: { path: { id: template.id } },
        body,
      });
      return body.key;
    },
    success: t("created", { count: 1 + Object.keys(template.companions).length }),
    onSuccess: (key) => go("/workflows/$key", { params: { key } }),
  });
  return (
    <Stack>
      <WorkflowGraph document={template.document} height={380} />
      <Text>{t("needs", { what: serverText(template.needs) })}</Text>
      <Form
        form={form}
        onCancel={onCancel}
        submitLabel={t("use")}
        readOnly={!useSession().can("workflows:write")}
      >
        <TextInput label={t("key")} required {...form.getInputProps("key")} />
        {template.takes_sellers && (
          <MultiSelect
            label={t("sellers")}
            searchable
            data={sellers}
            {...form.getInputProps("sellers")}
          />
        )}
      </Form>
    </Stack>
  );
}
