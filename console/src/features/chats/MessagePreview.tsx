import { Bubble, type Message } from "./Bubble";
import classes from "./chats.module.css";

export default function MessagePreview({
  message: { body, ...rest },
}: {
  message: Partial<Message> & { body?: string };
}) {
  return (
    <div className={classes.thread}>
      <Bubble message={{ ...rest, text: body, kind: rest.template ? "template" : "text" }} />
    </div>
  );
}
