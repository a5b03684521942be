import { Button } from "@mantine/core";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { download, useAction, useSession } from "@/kit";

interface ExportProps {
  /** Without it, it exports everyone. */
  of?: { tag: string } | { segment: string };
  children: ReactNode;
}

export function ExportButton({ of, children }: ExportProps) {
  const [name = "subscribers"] = Object.values(of ?? {});
  const save = useAction(() =>
    download(`/api/exports/subscribers.csv?${new URLSearchParams(of)}`, `${name}.csv`),
  );
  return (
    useSession().can("subscribers:export") && (
      <Button
        variant="default"
        leftSection={<Download size={15} />}
        loading={save.isPending}
        onClick={() => save.mutate()}
      >
        {children}
      </Button>
    )
  );
}
