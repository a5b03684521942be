import classes from "./previews.module.css";

export default function SmsPreview({ message }: { message: { body?: string } }) {
  return <div className={classes.bubble}>{message.body}</div>;
}
