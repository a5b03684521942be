import { Stack } from "@mantine/core";
import { Bell } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Details, useSession } from "@/kit";
import classes from "./previews.module.css";

interface Push {
  title?: string;
  body?: string;
  image?: string;
  link?: string;
  data?: Record<string, string>;
}

/** As each system shows it before it is opened, with long text cut where they cut it. */
export default function PushPreview({ message }: { message: Push }) {
  const { t } = useTranslation("channels");
  const app = useSession().project.name;
  const { title, body, image, link, data = {} } = message;
  const picture = image?.startsWith("https://") && (
    <img className={classes.picture} src={image} alt="" referrerPolicy="no-referrer" />
  );
  const hidden = Object.entries({ ...(link ? { [t("link")]: link } : {}), ...data });
  return (
    <Stack gap="sm">
      <div className={classes.phones}>
        <figure className={classes.ios} aria-label="iOS">
          <figcaption>iOS</figcaption>
          <div className={classes.notification}>
            <span className={classes.icon}>
              <Bell size={20} />
            </span>
            <div className={classes.words}>
              <div className={classes.heading}>
                <b>{title || app}</b>
                <small>{t("now")}</small>
              </div>
              <p>{body}</p>
            </div>
            {picture}
          </div>
        </figure>
        <figure className={classes.android} aria-label="Android">
          <figcaption>Android</figcaption>
          <div className={classes.notification}>
            <span className={classes.icon}>
              <Bell size={14} />
            </span>
            <div className={classes.words}>
              <small>
                {app} • {t("now")}
              </small>
              <b>{title}</b>
              <p>{body}</p>
            </div>
            {picture}
          </div>
        </figure>
      </div>
      {hidden.length > 0 && <Details items={hidden} />}
    </Stack>
  );
}
