import { Bubble, type Message } from "./Bubble";
import classes from "./chats.module.css";
import type { Component } from "./templates";

type Payload = Omit<Partial<Message>, "template"> & {
  body?: string;
  template?: { name: string; components?: Component[] };
};

export default function MessagePreview({
  message: { body, template, ...rest },
}: {
  message: Payload;
}) {
  const values = template?.components?.flatMap((one) =>
    one.parameters.flatMap(({ text }) => text ?? []),
  );
  return (
    <div className={classes.thread}>
      <Bubble
        message={{
          ...rest,
          text: body ?? values?.join(" · "),
          kind: template && "template",
          template: template?.name,
        }}
      />
    </div>
  );
}
