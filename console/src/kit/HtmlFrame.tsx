import { useEffect, useState } from "react";
import classes from "./kit.module.css";

interface FrameProps {
  html: string;
  title: string;
  width?: number | string;
  height?: number | string;
}

/**
 * Shows a message's HTML, with its styles and images, where no script can run.
 *
 * `srcdoc` would inherit the console's policy, which refuses inline styles. So this fills an empty
 * page that has a policy of its own. Never add `allow-scripts`: the frame shares our origin.
 */
export function HtmlFrame({ html, title, width = "100%", height = 480 }: FrameProps) {
  const [page, setPage] = useState<Document | null>(null);
  useEffect(() => {
    if (!page) return;
    page.documentElement.innerHTML = html;
    // The sandbox opens no windows, so a click cannot count as the recipient's or unsubscribe them.
    for (const link of page.querySelectorAll("a, area")) link.setAttribute("target", "_blank");
  }, [page, html]);
  return (
    <iframe
      title={title}
      src="/console/frame"
      sandbox="allow-same-origin"
      className={classes.frame}
      style={{ width, height }}
      onLoad={({ currentTarget }) => setPage(currentTarget.contentDocument)}
    />
  );
}
