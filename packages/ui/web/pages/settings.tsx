import type { JSX } from "preact";
import type { SettingShown } from "#plan";
import type { SettingsView } from "../../src/views/shapes.ts";
import { Heading, Section } from "../parts/basics.tsx";
import { ApplicationFrame } from "../parts/frame.tsx";
import { type Column, Table } from "../parts/table.tsx";

const COLUMNS: Column<SettingShown>[] = [
  { title: "Key", kind: "prose", value: ({ key }) => key, cell: ({ key }) => <code>{key}</code> },
  { title: "Value", kind: "prose", cell: ({ value }) => <code>{value}</code> },
];

const keyOf = ({ key }: SettingShown): string => key;

export const SettingsPage = ({ path }: { path: string }): JSX.Element => (
  <ApplicationFrame<SettingsView> path={path} tab="Settings">
    {({ settings, version }) => (
      <div class="settings">
        <Heading title="Settings">
          hibana {version} · as they were when the session started, with secrets hidden
        </Heading>
        <Section title="Given">
          <Table columns={COLUMNS} keyOf={keyOf} rows={settings.filter(({ given }) => given)} empty="None." />
        </Section>
        <Section title="Defaults">
          <Table
            columns={COLUMNS}
            keyOf={keyOf}
            rows={settings.filter(({ given }) => !given)}
            empty="None has been reported."
          />
        </Section>
      </div>
    )}
  </ApplicationFrame>
);
