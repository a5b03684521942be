import { MessagesSquare } from "lucide-react";
import { useTranslation } from "react-i18next";
import { $api, ButtonLink } from "@/kit";

export default function OpenChat({ subscriber }: { subscriber: { external_id: string } }) {
  const { t } = useTranslation("chats");
  const query = { subscriber: subscriber.external_id, limit: 1 };
  const chat = $api.useQuery("get", "/api/chats", { params: { query } }).data?.items[0];
  return (
    chat && (
      <ButtonLink
        to="/inbox"
        search={{ chat: chat.id }}
        variant="default"
        leftSection={<MessagesSquare size={16} />}
      >
        {t("openChat")}
      </ButtonLink>
    )
  );
}
