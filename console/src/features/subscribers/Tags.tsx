import { Badge, Group } from "@mantine/core";

export function Tags({ tags, most = tags.length }: { tags: string[]; most?: number }) {
  const shown = tags.length > most ? [...tags.slice(0, most), `+${tags.length - most}`] : tags;
  return (
    <Group gap={4}>
      {shown.map((tag, index) => (
        <Badge key={index} color="gray" maw={180}>
          {tag}
        </Badge>
      ))}
    </Group>
  );
}
