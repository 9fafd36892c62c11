import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { type Action, RUN_ACTION } from "../../protocol/chat.ts";
import { COPY_TEXT } from "../../protocol/transcript.ts";
import { request } from "../page/host.ts";
import { Icon } from "./icon.tsx";

type ButtonProps = ComponentProps<"button">;

export function runCommand(command: Action["command"], argument?: string): void {
  void request(RUN_ACTION, { command, argument });
}

export function Button({ primary, ...rest }: ButtonProps & { primary?: boolean }): ReactNode {
  return <button type="button" className={primary ? "button primary" : "button"} {...rest} />;
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: string; label: string }): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

/** Shows a setting's value under the composer, and opens the list to change it. */
export function PickerButton(props: {
  icon?: string;
  setting: string;
  value: string;
  command: Action["command"];
}): ReactNode {
  const label = `${props.setting}: ${props.value}`;
  return (
    <button type="button" className="picker" aria-label={label} title={label} onClick={() => runCommand(props.command)}>
      {props.icon && <Icon name={props.icon} />}
      <span className="truncate">{props.value}</span>
      <Icon name="chevron-down" />
    </button>
  );
}

/** A double click acts once: the second would only be told that it is too late. */
export function ActionButtons({ actions }: { actions: Action[] | undefined }): ReactNode {
  if (!actions?.length) return null;
  return (
    <div className="button-row">
      {actions.map(({ label, command, argument }) => (
        <Button key={label} onClick={({ detail }) => detail < 2 && runCommand(command, argument)}>
          {label}
        </Button>
      ))}
    </div>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = (): void => void request(COPY_TEXT, { text }).then(() => setCopied(true));
  return <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} onClick={copy} />;
}
