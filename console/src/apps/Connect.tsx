import { useState } from "preact/hooks";
import { LOCAL_APP, may } from "../api/access";
import { api, nodeUrl, reply } from "../api/client";
import type { App, Schemas } from "../api/types";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { openDialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { Card } from "../ui/Page";
import { Time } from "../ui/Time";
import { FirstProgram } from "./FirstProgram";
import { RotateDialog } from "./RotateDialog";
import { text } from "./text";

type Token = Schemas["AppToken"];

const ABOUT_AUTH = { token: text.tokenHidden, shared: text.tokenShared, none: text.tokenNone };

export function Connect({ app: { name: app, auth = "token" } }: { app: App }) {
  const [shown, setShown] = useState<Token>();
  if (app === LOCAL_APP) return <Notice tone="info">{text.local}</Notice>;

  const show = () =>
    reply(api.GET("/apps/{app}/token", { params: { path: { app } } })).then(setShown);
  const actions = may("admin", app) && auth === "token" && (
    <>
      {!shown && <Button label={text.showToken} icon="tokens" onClick={show} />}
      <Button
        label={text.rotate}
        icon="retry"
        onClick={() => openDialog(<RotateDialog app={app} onDone={setShown} />)}
      />
    </>
  );
  return (
    <>
      <Card title={text.token} actions={actions} padded>
        {shown?.token ? <Copyable text={shown.token} /> : <p class="muted">{ABOUT_AUTH[auth]}</p>}
        {shown?.old_token_until && (
          <p>
            {text.oldTokenUntil} <Time of={shown.old_token_until} />
          </p>
        )}
      </Card>
      <FirstProgram url={nodeUrl} app={app} token={shown?.token ?? "APP_TOKEN"} />
    </>
  );
}
