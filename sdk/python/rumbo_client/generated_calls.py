"""Written by scripts/sdks.py from the API's description."""

# ruff: noqa: E501
# mypy: disable-error-code="no-any-return"
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from rumbo_client import generated_types as types
from rumbo_client.transport import Transport, segment


class Rumbo(Transport):
    """A method per call. Lists go through all pages."""

    def list_devices(self, external_id: str) -> Iterator[types.RegisteredDevice]:
        return self.pages(f"/api/subscribers/{segment(external_id)}/devices", {})

    def add_device(
        self, external_id: str, body: types.Device, *, idempotency_key: str | None = None
    ) -> types.RegisteredDevice:
        "Creates the subscriber if they are new. A token moves to whoever registered it last."
        return self.request(
            "POST",
            f"/api/subscribers/{segment(external_id)}/devices",
            body,
            idempotency_key=idempotency_key,
        )

    def remove_device(self, external_id: str, token: str) -> None:
        "What an app calls at sign-out. It succeeds if the device is gone already."
        return self.request(
            "DELETE", f"/api/subscribers/{segment(external_id)}/devices/{segment(token)}"
        )

    def report_event(
        self, body: types.Event, *, idempotency_key: str | None = None
    ) -> types.Accepted:
        "By the time of the answer, the event and the runs that it starts are stored."
        return self.request("POST", "/api/events", body, idempotency_key=idempotency_key)

    def list_events(
        self, *, subscriber: str | None = None, name: str | None = None, limit: int | None = None
    ) -> Iterator[types.RecordedEvent]:
        return self.pages("/api/events", {"subscriber": subscriber, "name": name, "limit": limit})

    def report_event_batch(
        self, body: types.EventBatch, *, idempotency_key: str | None = None
    ) -> types.Accepted:
        "Takes all of them or, if one is invalid, none."
        return self.request("POST", "/api/events/batch", body, idempotency_key=idempotency_key)

    def list_subscribers(
        self,
        *,
        tag: str | None = None,
        email: str | None = None,
        search: str | None = None,
        newest_first: bool | None = None,
        limit: int | None = None,
    ) -> Iterator[types.Subscriber]:
        "`search` finds words in the name, email, phone or external id, whatever their case."
        return self.pages(
            "/api/subscribers",
            {
                "tag": tag,
                "email": email,
                "search": search,
                "newest_first": newest_first,
                "limit": limit,
            },
        )

    def save_subscriber_batch(
        self, body: types.SubscriberBatch, *, idempotency_key: str | None = None
    ) -> types.Accepted:
        "Saves all of them or, if one is invalid, none."
        return self.request("POST", "/api/subscribers/batch", body, idempotency_key=idempotency_key)

    def get_subscriber(self, external_id: str) -> types.Subscriber:
        return self.request("GET", f"/api/subscribers/{segment(external_id)}")

    def save_subscriber(self, external_id: str, body: types.Profile) -> types.Subscriber:
        "Creates the subscriber, or changes the fields that the body carries. A public key is answered with nothing but the `external_id`."
        return self.request("PUT", f"/api/subscribers/{segment(external_id)}", body)

    def erase(self, external_id: str) -> None:
        "Cancels their runs and deletes all that is held on them. Opt-outs remain, as hashes."
        return self.request("DELETE", f"/api/subscribers/{segment(external_id)}")

    def change_tags(
        self, external_id: str, body: types.TagChange, *, idempotency_key: str | None = None
    ) -> types.Subscriber:
        "A public key is answered with nothing but the `external_id`."
        return self.request(
            "POST",
            f"/api/subscribers/{segment(external_id)}/tags",
            body,
            idempotency_key=idempotency_key,
        )

    def list_plans(self) -> Iterator[types.NamedPlan]:
        return self.pages("/api/system/plans", {})

    def save_plan(self, key: str, body: types.Plan) -> types.NamedPlan:
        "A change applies at once to the projects that are on it."
        return self.request("PUT", f"/api/system/plans/{segment(key)}", body)

    def delete_plan(self, key: str) -> None:
        return self.request("DELETE", f"/api/system/plans/{segment(key)}")

    def list_customers(self, *, limit: int | None = None) -> Iterator[types.Customer]:
        "Every project of the installation, newest first."
        return self.pages("/api/system/projects", {"limit": limit})

    def set_customer_plan(self, id: str, body: types.Assignment) -> None:
        return self.request("PUT", f"/api/system/projects/{segment(id)}/plan", body)

    def get_billing(self) -> types.Billing:
        "The plan, and how much of it is used. This never calls Stripe."
        return self.request("GET", "/api/billing")

    def start_checkout(
        self, body: types.Purchase, *, idempotency_key: str | None = None
    ) -> types.StripePage:
        return self.request("POST", "/api/billing/checkout", body, idempotency_key=idempotency_key)

    def open_billing_portal(self, *, idempotency_key: str | None = None) -> types.StripePage:
        "Where the customer changes plan or card, cancels, and finds invoices."
        return self.request("POST", "/api/billing/portal", idempotency_key=idempotency_key)

    def send_message(
        self, body: types.SingleMessage, *, idempotency_key: str | None = None
    ) -> types.QueuedMessage:
        "Transactional unless `message.transactional` is false: it goes ahead of bulk messages."
        return self.request("POST", "/api/messages", body, idempotency_key=idempotency_key)

    def send_message_batch(
        self, body: types.MessageBatch, *, idempotency_key: str | None = None
    ) -> types.QueuedBatch:
        "One message with each recipient's data. It takes all of them or, if one is invalid, none."
        return self.request("POST", "/api/messages/batch", body, idempotency_key=idempotency_key)

    def preview_message(
        self, body: types.MessageToPreview, *, idempotency_key: str | None = None
    ) -> types.PreviewedMessage:
        "Writes an email, push or SMS for one subscriber, or for nobody, and sends nothing."
        return self.request("POST", "/api/messages/preview", body, idempotency_key=idempotency_key)

    def list_broadcasts(self, *, limit: int | None = None) -> Iterator[types.BroadcastSummary]:
        return self.pages("/api/broadcasts", {"limit": limit})

    def create_broadcast(
        self, body: types.BroadcastPlan, *, idempotency_key: str | None = None
    ) -> types.Broadcast:
        "Sends it now, schedules it, or keeps it as a draft."
        return self.request("POST", "/api/broadcasts", body, idempotency_key=idempotency_key)

    def check_broadcast(
        self, body: types.BroadcastPlan, *, idempotency_key: str | None = None
    ) -> types.BroadcastCheck:
        "Refuses what sending would refuse, and saves nothing."
        return self.request("POST", "/api/broadcasts/check", body, idempotency_key=idempotency_key)

    def get_broadcast(self, id: str) -> types.Broadcast:
        return self.request("GET", f"/api/broadcasts/{segment(id)}")

    def replace_broadcast(self, id: str, body: types.BroadcastPlan) -> types.Broadcast:
        "Until it has started. Without `draft: true`, this sends or schedules it."
        return self.request("PUT", f"/api/broadcasts/{segment(id)}", body)

    def delete_broadcast(self, id: str) -> None:
        "Only one that never started."
        return self.request("DELETE", f"/api/broadcasts/{segment(id)}")

    def cancel_broadcast(self, id: str, *, idempotency_key: str | None = None) -> types.Broadcast:
        "Whatever has not left yet never does. To pause one, pause its execution."
        return self.request(
            "POST", f"/api/broadcasts/{segment(id)}/cancel", idempotency_key=idempotency_key
        )

    def get_consent(self, external_id: str) -> types.Consent:
        return self.request("GET", f"/api/subscribers/{segment(external_id)}/consent")

    def change_consent(self, external_id: str, body: types.ConsentChoice) -> types.Consent:
        "An opt-out also stops messages that are already queued. Transactional ones still go."
        return self.request("PUT", f"/api/subscribers/{segment(external_id)}/consent", body)

    def list_suppressions(
        self,
        *,
        search: str | None = None,
        reason: Literal["bounce", "complaint", "stop", "manual", "unsubscribed"] | None = None,
        limit: int | None = None,
    ) -> Iterator[types.SuppressedAddress]:
        "Addresses that get nothing, newest first. `search` is any part of one."
        return self.pages("/api/suppressions", {"search": search, "reason": reason, "limit": limit})

    def suppress_address(
        self, body: types.NewSuppression, *, idempotency_key: str | None = None
    ) -> types.SuppressedAddress:
        "Stops transactional messages too."
        return self.request("POST", "/api/suppressions", body, idempotency_key=idempotency_key)

    def lift_suppression(self, id: str) -> None:
        return self.request("DELETE", f"/api/suppressions/{segment(id)}")

    def list_topics(self, *, limit: int | None = None) -> Iterator[types.Topic]:
        return self.pages("/api/topics", {"limit": limit})

    def save_topic(self, key: str, body: types.TopicFields) -> types.Topic:
        "Puts it on the preference page. A message may name a topic that is not listed here."
        return self.request("PUT", f"/api/topics/{segment(key)}", body)

    def delete_topic(self, key: str) -> None:
        "Those who opted out of it stay opted out."
        return self.request("DELETE", f"/api/topics/{segment(key)}")

    def get_subscriber_history(
        self,
        external_id: str,
        *,
        kind: list[Literal["event", "reply", "entered", "message", "left", "consent"]]
        | None = None,
        limit: int | None = None,
    ) -> Iterator[types.HistoryEntry]:
        "All that has happened to one person and that the caller may see, newest first."
        return self.pages(
            f"/api/subscribers/{segment(external_id)}/history", {"kind": kind, "limit": limit}
        )

    def get_delivery_totals(self, *, days: int | None = None) -> types.DeliveryTotals:
        "What became of the messages of each day up to today, in the project's time zone."
        return self.request("GET", "/api/totals/deliveries", query={"days": days})

    def list_run_totals(self) -> Iterator[types.WorkflowTotals]:
        "The workflows that have runs which have not ended, the busiest first."
        return self.pages("/api/totals/runs", {})

    def download_chat_media(self, id: str, message_id: str) -> bytes:
        "The file of a message that `has_media`. It comes from WhatsApp, which keeps it a week."
        return self.request(
            "GET", f"/api/chats/{segment(id)}/messages/{segment(message_id)}/media", raw=True
        )

    def list_chat_messages(
        self, id: str, *, limit: int | None = None
    ) -> Iterator[types.ChatMessage]:
        "Both sides of the chat, newest first."
        return self.pages(f"/api/chats/{segment(id)}/messages", {"limit": limit})

    def reply_in_chat(
        self, id: str, body: types.ChatReply, *, idempotency_key: str | None = None
    ) -> types.Chat:
        "Queues a text to the contact. Workflows go on unless the chat is taken over."
        return self.request(
            "POST", f"/api/chats/{segment(id)}/messages", body, idempotency_key=idempotency_key
        )

    def send_template_in_chat(
        self, id: str, body: types.ChatTemplate, *, idempotency_key: str | None = None
    ) -> types.Chat:
        "Queues an approved template, which needs no open window. Opt-outs hold it back."
        return self.request(
            "POST", f"/api/chats/{segment(id)}/templates", body, idempotency_key=idempotency_key
        )

    def list_chat_templates(self, id: str) -> Iterator[types.WhatsAppTemplate]:
        "The approved templates of the chat's connector."
        return self.pages(f"/api/chats/{segment(id)}/templates", {})

    def list_chats(
        self,
        *,
        assignee: str | None = None,
        subscriber: str | None = None,
        limit: int | None = None,
    ) -> Iterator[types.Chat]:
        "The latest to be written in come first. `assignee` is a member's email, or `none`."
        return self.pages(
            "/api/chats", {"assignee": assignee, "subscriber": subscriber, "limit": limit}
        )

    def get_chat(self, id: str) -> types.Chat:
        return self.request("GET", f"/api/chats/{segment(id)}")

    def mark_chat_read(self, id: str, *, idempotency_key: str | None = None) -> types.Chat:
        return self.request(
            "POST", f"/api/chats/{segment(id)}/read", idempotency_key=idempotency_key
        )

    def take_over_chat(self, id: str, *, idempotency_key: str | None = None) -> types.Chat:
        "Cancels the runs that are talking in it. Its messages start none until it is handed back."
        return self.request(
            "POST", f"/api/chats/{segment(id)}/take-over", idempotency_key=idempotency_key
        )

    def hand_back_chat(self, id: str, *, idempotency_key: str | None = None) -> types.Chat:
        "The contact's next message can start a workflow again."
        return self.request(
            "POST", f"/api/chats/{segment(id)}/hand-back", idempotency_key=idempotency_key
        )

    def simulate_message(
        self, body: types.SimulatedMessage, *, idempotency_key: str | None = None
    ) -> Any:
        "Plays a contact who writes by WhatsApp. The answers are captured, not sent."
        return self.request(
            "POST", "/api/simulator/messages", body, idempotency_key=idempotency_key
        )

    def get_simulated_chat(self, *, phone: str) -> types.SimulatedChat:
        "The chat of the contact with this number, once they have written."
        return self.request("GET", "/api/simulator/chat", query={"phone": phone})

    def list_whatsapp_templates(
        self, *, connector: str | None = None
    ) -> Iterator[types.WhatsAppTemplate]:
        "The approved templates of a connector, by default the oldest. None if there is none."
        return self.pages("/api/whatsapp-templates", {"connector": connector})

    def list_leads(
        self, *, seller: str | None = None, limit: int | None = None
    ) -> Iterator[types.CrmStanding]:
        "Newest first. `seller` is a member's email."
        return self.pages("/api/leads", {"seller": seller, "limit": limit})

    def get_standing(self, external_id: str) -> types.CrmStanding:
        "Whether they are a lead, their group and their seller."
        return self.request("GET", f"/api/subscribers/{segment(external_id)}/crm")

    def change_standing(self, external_id: str, body: types.StandingChange) -> types.CrmStanding:
        return self.request("PUT", f"/api/subscribers/{segment(external_id)}/crm", body)

    def list_groups(self, *, limit: int | None = None) -> Iterator[types.Group]:
        return self.pages("/api/groups", {"limit": limit})

    def save_group(self, key: str, body: types.GroupChange) -> types.Group:
        "A group's seller looks after those of its people who have none of their own."
        return self.request("PUT", f"/api/groups/{segment(key)}", body)

    def list_assignments(
        self, *, subscriber: str | None = None, limit: int | None = None
    ) -> Iterator[types.PastAssignment]:
        "Newest first. A subscriber's include those of their group."
        return self.pages("/api/assignments", {"subscriber": subscriber, "limit": limit})

    def test_connector(
        self, key: str, body: types.Trial | None = None, *, idempotency_key: str | None = None
    ) -> types.Verdict:
        "Tries the saved settings at once, past the outbox. A connector with no recipients of its own, such as a webhook, is always sent a test message."
        return self.request(
            "POST", f"/api/connectors/{segment(key)}/test", body, idempotency_key=idempotency_key
        )

    def list_connector_types(self) -> Iterator[types.ConnectorType]:
        return self.pages("/api/connector-types", {})

    def list_connectors(self, *, limit: int | None = None) -> Iterator[types.Connector]:
        return self.pages("/api/connectors", {"limit": limit})

    def get_connector(self, key: str) -> types.Connector:
        return self.request("GET", f"/api/connectors/{segment(key)}")

    def save_connector(self, key: str, body: types.ConnectorConfig) -> types.Connector:
        "Saving a connector that was holding its messages lets them go."
        return self.request("PUT", f"/api/connectors/{segment(key)}", body)

    def delete_connector(self, key: str) -> None:
        return self.request("DELETE", f"/api/connectors/{segment(key)}")

    def list_deliveries(
        self,
        *,
        subscriber: str | None = None,
        execution: str | None = None,
        run: str | None = None,
        status: Literal[
            "pending", "failed", "dead", "skipped", "sent", "delivered", "read", "bounced"
        ]
        | None = None,
        channel: str | None = None,
        connector: str | None = None,
        captured: bool | None = None,
        previews: bool | None = None,
        step: str | None = None,
        action: int | None = None,
        limit: int | None = None,
    ) -> Iterator[types.DeliverySummary]:
        "Everything that has left or is about to, newest first. `step` and `action` narrow one `execution` to what they sent, by the version it began with."
        return self.pages(
            "/api/deliveries",
            {
                "subscriber": subscriber,
                "execution": execution,
                "run": run,
                "status": status,
                "channel": channel,
                "connector": connector,
                "captured": captured,
                "previews": previews,
                "step": step,
                "action": action,
                "limit": limit,
            },
        )

    def retry_all_failures(
        self, body: types.Failures, *, idempotency_key: str | None = None
    ) -> types.Accepted:
        "Queues every `failed` or `dead` delivery that matches, and whose connector still exists."
        return self.request("POST", "/api/deliveries/retry", body, idempotency_key=idempotency_key)

    def get_delivery(self, id: str) -> types.DeliveryDetail:
        return self.request("GET", f"/api/deliveries/{segment(id)}")

    def retry_delivery(
        self, id: str, *, idempotency_key: str | None = None
    ) -> types.DeliveryDetail:
        "Queues a `failed` or `dead` delivery now. If a dead one fails, it is dead again."
        return self.request(
            "POST", f"/api/deliveries/{segment(id)}/retry", idempotency_key=idempotency_key
        )

    def get_platform_schemas(self) -> types.PlatformSchemas:
        "For forms."
        return self.request("GET", "/api/system/schemas")

    def get_platform(self) -> types.Platform:
        return self.request("GET", "/api/system/settings")

    def update_platform(self, body: types.Platform) -> types.Platform:
        return self.request("PUT", "/api/system/settings", body)

    def get_support(self) -> types.Support:
        return self.request("GET", "/api/support")

    def ask_for_support(
        self, body: types.SupportRequest, *, idempotency_key: str | None = None
    ) -> None:
        "Opens an issue for the operator, with the member and the project attached."
        return self.request("POST", "/api/support", body, idempotency_key=idempotency_key)

    def merge_subscriber(
        self, external_id: str, body: types.Merge, *, idempotency_key: str | None = None
    ) -> types.Subscriber:
        "Takes over the source's devices, tags, attributes, opt-outs, history and runs, for good."
        return self.request(
            "POST",
            f"/api/subscribers/{segment(external_id)}/merge",
            body,
            idempotency_key=idempotency_key,
        )

    def export_subscriber(self, external_id: str) -> types.PersonalData:
        "All that is held on one person."
        return self.request("GET", f"/api/subscribers/{segment(external_id)}/export")

    def get_signing_secret(self) -> types.SigningSecret:
        return self.request("GET", "/api/signing-secret")

    def rotate_signing_secret(
        self, body: types.Rotation | None = None, *, idempotency_key: str | None = None
    ) -> types.SigningSecret:
        "Makes the secret with which your server signs `X-Subscriber-Token`, replacing any other."
        return self.request("POST", "/api/signing-secret", body, idempotency_key=idempotency_key)

    def export_subscribers(self, *, tag: str | None = None, segment: str | None = None) -> bytes:
        "Everyone, or those of a tag or a segment."
        return self.request(
            "GET", "/api/exports/subscribers.csv", raw=True, query={"tag": tag, "segment": segment}
        )

    def upload_import(
        self,
        file: str | Path,
        *,
        mapping: Any = None,
        formats: Any = None,
        country: Any = None,
        tags: Any = None,
        unsubscribe: Any = None,
        start_workflows: Any = None,
        preview: Any = None,
        encoding: Any = None,
        sheet: Any = None,
        idempotency_key: str | None = None,
    ) -> types.Import:
        "Takes CSV, TSV or xlsx. It never resubscribes anyone, and starts no journey unless asked."
        return self.request(
            "POST",
            "/api/imports",
            upload=(
                file,
                {
                    "mapping": mapping,
                    "formats": formats,
                    "country": country,
                    "tags": tags,
                    "unsubscribe": unsubscribe,
                    "start_workflows": start_workflows,
                    "preview": preview,
                    "encoding": encoding,
                    "sheet": sheet,
                },
            ),
            idempotency_key=idempotency_key,
        )

    def list_imports(self, *, limit: int | None = None) -> Iterator[types.ImportSummary]:
        return self.pages("/api/imports", {"limit": limit})

    def get_import(self, id: str) -> types.Import:
        return self.request("GET", f"/api/imports/{segment(id)}")

    def change_import(self, id: str, body: types.ImportOptions) -> types.Import:
        "Changes a draft's options, only those that it carries, and previews it again."
        return self.request("PUT", f"/api/imports/{segment(id)}", body)

    def start_draft_import(
        self,
        id: str,
        body: types.ImportOptions | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> types.Import:
        return self.request(
            "POST", f"/api/imports/{segment(id)}/start", body, idempotency_key=idempotency_key
        )

    def stop_import(self, id: str, *, idempotency_key: str | None = None) -> types.Import:
        "Rows that are in already stay."
        return self.request(
            "POST", f"/api/imports/{segment(id)}/cancel", idempotency_key=idempotency_key
        )

    def list_refused_rows(self, id: str, *, limit: int | None = None) -> Iterator[types.RefusedRow]:
        return self.pages(f"/api/imports/{segment(id)}/errors", {"limit": limit})

    def report_on_workflow(self, key: str, *, days: int | None = None) -> types.Report:
        "Over all of its versions, for the last `days` days."
        return self.request("GET", f"/api/workflows/{segment(key)}/report", query={"days": days})

    def explain_person(
        self, key: str, *, subscriber: str, language: Literal["en", "es"] | None = None
    ) -> types.Why:
        "In plain words, with the values that each condition saw."
        return self.request(
            "GET",
            f"/api/workflows/{segment(key)}/why",
            query={"subscriber": subscriber, "language": language},
        )

    def list_audit_entries(
        self, *, member: str | None = None, area: str | None = None, limit: int | None = None
    ) -> Iterator[types.AuditEntry]:
        "Newest first. `area` is the first part of the target: workflows, connectors, members…"
        return self.pages("/api/audit", {"member": member, "area": area, "limit": limit})

    def list_audit_areas(self) -> Iterator[str]:
        "Those that have entries."
        return self.pages("/api/audit/areas", {})

    def invite_member(
        self,
        email: str,
        body: types.InvitationRequest | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> types.Invitation:
        "Gives a member a link to choose a password, or a new one. Earlier links stop working."
        return self.request(
            "POST",
            f"/api/members/{segment(email)}/invitation",
            body,
            idempotency_key=idempotency_key,
        )

    def list_permissions(self) -> Iterator[types.Permission]:
        return self.pages("/api/permissions", {})

    def list_roles(self) -> Iterator[types.Role]:
        return self.pages("/api/roles", {})

    def save_role(self, name: str, body: types.RoleDefinition) -> types.Role:
        return self.request("PUT", f"/api/roles/{segment(name)}", body)

    def delete_role(self, name: str) -> None:
        "Only a role that no active member has."
        return self.request("DELETE", f"/api/roles/{segment(name)}")

    def list_members(
        self, *, role: str | None = None, active: bool | None = None, limit: int | None = None
    ) -> Iterator[types.MemberInfo]:
        return self.pages("/api/members", {"role": role, "active": active, "limit": limit})

    def get_member(self, email: str) -> types.MemberInfo:
        return self.request("GET", f"/api/members/{segment(email)}")

    def save_member(self, email: str, body: types.MemberChange) -> types.SavedMember:
        "Adds or changes a member. It sends nothing: to let them sign in, invite them."
        return self.request("PUT", f"/api/members/{segment(email)}", body)

    def deactivate_member(self, email: str) -> None:
        "They can no longer sign in or be given work. What they did keeps their name."
        return self.request("DELETE", f"/api/members/{segment(email)}")

    def list_notices(
        self, *, member: str | None = None, unread: bool | None = None, limit: int | None = None
    ) -> Iterator[types.MemberNotice]:
        "The signed-in member's, newest first. A key names a `member` by email."
        return self.pages("/api/notices", {"member": member, "unread": unread, "limit": limit})

    def mark_notices_read(
        self,
        body: types.ReadNotices,
        *,
        member: str | None = None,
        idempotency_key: str | None = None,
    ) -> None:
        return self.request(
            "POST",
            "/api/notices/read",
            body,
            query={"member": member},
            idempotency_key=idempotency_key,
        )

    def list_keys(self, *, limit: int | None = None) -> Iterator[types.ApiKey]:
        return self.pages("/api/keys", {"limit": limit})

    def create_key(
        self, body: types.NewKey, *, idempotency_key: str | None = None
    ) -> types.IssuedKey:
        return self.request("POST", "/api/keys", body, idempotency_key=idempotency_key)

    def list_scopes(self) -> Iterator[types.Permission]:
        "The scopes that a restricted key can have."
        return self.pages("/api/keys/scopes", {})

    def rotate_key(
        self, id: str, body: types.Rotation | None = None, *, idempotency_key: str | None = None
    ) -> types.IssuedKey:
        "Makes a key with the same name and scopes, and revokes this one."
        return self.request(
            "POST", f"/api/keys/{segment(id)}/rotate", body, idempotency_key=idempotency_key
        )

    def revoke_key(self, id: str) -> None:
        return self.request("DELETE", f"/api/keys/{segment(id)}")

    def get_project(self) -> types.ProjectInfo:
        return self.request("GET", "/api/project")

    def update_project(self, body: types.ProjectChange) -> types.ProjectInfo:
        "Changes only the fields that it carries."
        return self.request("PUT", "/api/project", body)

    def get_clock(self) -> types.Clock:
        return self.request("GET", "/api/clock")

    def advance_clock(
        self, body: types.ClockMove, *, idempotency_key: str | None = None
    ) -> types.Clock:
        "Moves a test project's clock forward. Accepted work finishes first. The clock then stops at each instant when something is due, and the answer comes once all of it is done. `advance_seconds: 0` only waits for accepted work."
        return self.request("POST", "/api/clock", body, idempotency_key=idempotency_key)

    def get_settings_schema(self) -> dict[str, Any]:
        "The JSON schema of a project's `settings`, from which the console draws their form."
        return self.request("GET", "/api/project/settings-schema")

    def get_inbound_address(self, key: str) -> types.InboundAddress:
        "It stays the same from one version to the next."
        return self.request("GET", f"/api/workflows/{segment(key)}/inbound-address")

    def renew_inbound_address(
        self, key: str, *, idempotency_key: str | None = None
    ) -> types.InboundAddress:
        "The earlier address stops working at once."
        return self.request(
            "POST",
            f"/api/workflows/{segment(key)}/inbound-address/renew",
            idempotency_key=idempotency_key,
        )

    def list_objects(self) -> Iterator[types.Object]:
        return self.pages("/api/objects", {})

    def get_object(self, object: str) -> types.Object:
        return self.request("GET", f"/api/objects/{segment(object)}")

    def save_object(self, object: str, body: types.ObjectSettings) -> types.Object:
        "Needed only to label an object or make it external: its first record creates it."
        return self.request("PUT", f"/api/objects/{segment(object)}", body)

    def list_records(
        self, object: str, *, record_id: str | None = None, limit: int | None = None
    ) -> Iterator[types.ListedRecord]:
        "Newest first. Subscribers are listed at /api/subscribers."
        return self.pages(
            f"/api/objects/{segment(object)}/records", {"record_id": record_id, "limit": limit}
        )

    def save_record_batch(
        self, object: str, body: types.RecordBatch, *, idempotency_key: str | None = None
    ) -> types.Accepted:
        "Does all of it or, if one record is invalid, nothing."
        return self.request(
            "POST",
            f"/api/objects/{segment(object)}/records/batch",
            body,
            idempotency_key=idempotency_key,
        )

    def get_record(self, object: str, record_id: str) -> types.Record:
        return self.request("GET", f"/api/objects/{segment(object)}/records/{segment(record_id)}")

    def save_record(self, object: str, record_id: str, body: types.RecordSave) -> types.Record:
        "Creates the record, or changes the fields that the body carries. The runs that it starts are stored with it, and the answer does not wait for them."
        return self.request(
            "PUT", f"/api/objects/{segment(object)}/records/{segment(record_id)}", body
        )

    def delete_record(
        self,
        object: str,
        record_id: str,
        body: types.Deletion | None = None,
        *,
        actor: str | None = None,
    ) -> None:
        "Its workflows see the fields as they last were. `actor` may come in the body or the query."
        return self.request(
            "DELETE",
            f"/api/objects/{segment(object)}/records/{segment(record_id)}",
            body,
            query={"actor": actor},
        )

    def list_subscriptions(
        self, *, object: str | None = None, limit: int | None = None
    ) -> Iterator[types.WebhookSubscription]:
        "Every published workflow that only sends a webhook about a record or a Rumbo event."
        return self.pages("/api/webhook-subscriptions", {"object": object, "limit": limit})

    def get_subscription(self, key: str) -> types.WebhookSubscription:
        return self.request("GET", f"/api/webhook-subscriptions/{segment(key)}")

    def save_subscription(
        self, key: str, body: types.SubscriptionForm
    ) -> types.WebhookSubscription:
        "Publishes the workflow of that key, which is live at once."
        return self.request("PUT", f"/api/webhook-subscriptions/{segment(key)}", body)

    def send_test_webhook(
        self, key: str, body: types.RecordTrial, *, idempotency_key: str | None = None
    ) -> types.RumboRecordsSubscriptionRoutesSentTest:
        "Queues a real delivery with the event `test`, even if a save would not."
        return self.request(
            "POST",
            f"/api/webhook-subscriptions/{segment(key)}/test",
            body,
            idempotency_key=idempotency_key,
        )

    def rehearse_workflow(
        self,
        key: str,
        body: types.RehearsalPlan | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> types.Rehearsal:
        "Runs the draft, or a version, over the audience. It sends nothing and changes nothing."
        return self.request(
            "POST",
            f"/api/workflows/{segment(key)}/rehearsals",
            body,
            idempotency_key=idempotency_key,
        )

    def rehearse_broadcast(
        self, body: types.BroadcastToRehearse, *, idempotency_key: str | None = None
    ) -> types.Rehearsal:
        "Who would get it, and who would be skipped, if it were sent now."
        return self.request(
            "POST", "/api/broadcasts/rehearsals", body, idempotency_key=idempotency_key
        )

    def get_rehearsal(self, id: str) -> types.Rehearsal:
        return self.request("GET", f"/api/rehearsals/{segment(id)}")

    def discard_rehearsal(self, id: str) -> None:
        "Stops it, if it is running."
        return self.request("DELETE", f"/api/rehearsals/{segment(id)}")

    def list_workflow_activity(self) -> Iterator[types.WorkflowActivity]:
        "The workflows that have someone inside."
        return self.pages("/api/workflow-activity", {})

    def start_workflow(
        self, key: str, body: types.Start | None = None, *, idempotency_key: str | None = None
    ) -> types.Execution:
        "Starts the latest version, whatever its trigger, with one run per person. The runs act as the caller, who needs the permissions of the workflow's actions."
        return self.request(
            "POST",
            f"/api/workflows/{segment(key)}/executions",
            body,
            idempotency_key=idempotency_key,
        )

    def list_executions(
        self, *, workflow: str | None = None, limit: int | None = None
    ) -> Iterator[types.ExecutionSummary]:
        return self.pages("/api/executions", {"workflow": workflow, "limit": limit})

    def get_execution(self, id: str) -> types.Execution:
        "With live counts per step and action."
        return self.request("GET", f"/api/executions/{segment(id)}")

    def command_execution(
        self,
        id: str,
        command: Literal["pause", "resume", "cancel", "retry", "skip"],
        *,
        idempotency_key: str | None = None,
    ) -> types.Execution:
        "`pause` holds its runs and their queued messages, and `resume` lets them go on. `cancel` ends them. `retry` and `skip` apply to all of its runs that are in `paused_error`."
        return self.request(
            "POST",
            f"/api/executions/{segment(id)}/{segment(command)}",
            idempotency_key=idempotency_key,
        )

    def move_runs(
        self, key: str, body: types.NewMove | None = None, *, idempotency_key: str | None = None
    ) -> types.Move:
        "Moves live runs to a newer version. A message that a run has had is not sent again."
        return self.request(
            "POST", f"/api/workflows/{segment(key)}/moves", body, idempotency_key=idempotency_key
        )

    def get_move(self, id: str) -> types.Move:
        return self.request("GET", f"/api/moves/{segment(id)}")

    def list_runs(
        self,
        *,
        execution: str | None = None,
        subscriber: str | None = None,
        workflow: str | None = None,
        status: Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ]
        | None = None,
        step: str | None = None,
        action: int | None = None,
        limit: int | None = None,
    ) -> Iterator[types.RunSummary]:
        "Newest first. `step` and `action` narrow the runs of one `execution`."
        return self.pages(
            "/api/runs",
            {
                "execution": execution,
                "subscriber": subscriber,
                "workflow": workflow,
                "status": status,
                "step": step,
                "action": action,
                "limit": limit,
            },
        )

    def get_run(self, id: str) -> types.RunDetail:
        "With its trail: all that it has done, in order."
        return self.request("GET", f"/api/runs/{segment(id)}")

    def command_run(
        self,
        id: str,
        command: Literal["pause", "resume", "cancel", "retry", "skip"],
        *,
        idempotency_key: str | None = None,
    ) -> types.RunDetail:
        "For a run in `paused_error`, `retry` does the failed action again and `skip` passes it."
        return self.request(
            "POST", f"/api/runs/{segment(id)}/{segment(command)}", idempotency_key=idempotency_key
        )

    def list_refused_entries(
        self,
        *,
        workflow: str | None = None,
        subscriber: str | None = None,
        limit: int | None = None,
    ) -> Iterator[types.RefusedEntry]:
        "Who did not get a run, and why."
        return self.pages(
            "/api/refused-entries", {"workflow": workflow, "subscriber": subscriber, "limit": limit}
        )

    def list_segments(self, *, limit: int | None = None) -> Iterator[types.SavedSegment]:
        return self.pages("/api/segments", {"limit": limit})

    def preview_segment(
        self, body: types.SegmentDraft, *, idempotency_key: str | None = None
    ) -> types.SegmentPreview:
        "Who would be in a segment with these conditions. Nothing is saved."
        return self.request("POST", "/api/segments/preview", body, idempotency_key=idempotency_key)

    def get_segment(self, key: str) -> types.SavedSegment:
        return self.request("GET", f"/api/segments/{segment(key)}")

    def save_segment(self, key: str, body: types.SegmentDefinition) -> types.SavedSegment:
        "Starts no journey, whoever comes to be in it."
        return self.request("PUT", f"/api/segments/{segment(key)}", body)

    def remove_segment(self, key: str) -> None:
        return self.request("DELETE", f"/api/segments/{segment(key)}")

    def list_segment_members(
        self, key: str, *, limit: int | None = None
    ) -> Iterator[types.Subscriber]:
        return self.pages(f"/api/segments/{segment(key)}/subscribers", {"limit": limit})

    def list_segments_of(self, external_id: str) -> Iterator[types.Membership]:
        return self.pages(f"/api/subscribers/{segment(external_id)}/segments", {})

    def get_page_schemas(self) -> dict[str, Any]:
        return self.request("GET", "/api/system/page-schemas")

    def list_site_pages(self) -> Iterator[types.SitePage]:
        return self.pages("/api/system/pages", {})

    def save_site_page(
        self, kind: Literal["blog", "docs", "legal"], slug: str, body: dict[str, Any]
    ) -> types.SitePage:
        "Saves the draft, which must fit its kind's schema. Visitors see it once it is published."
        return self.request("PUT", f"/api/system/pages/{segment(kind)}/{segment(slug)}", body)

    def delete_site_page(self, kind: Literal["blog", "docs", "legal"], slug: str) -> None:
        return self.request("DELETE", f"/api/system/pages/{segment(kind)}/{segment(slug)}")

    def preview_site_page(
        self,
        kind: Literal["blog", "docs", "legal"],
        body: dict[str, Any],
        *,
        idempotency_key: str | None = None,
    ) -> types.PagePreview:
        return self.request(
            "POST",
            f"/api/system/pages/{segment(kind)}/preview",
            body,
            idempotency_key=idempotency_key,
        )

    def publish_site_page(
        self,
        kind: Literal["blog", "docs", "legal"],
        slug: str,
        *,
        idempotency_key: str | None = None,
    ) -> types.SitePage:
        return self.request(
            "POST",
            f"/api/system/pages/{segment(kind)}/{segment(slug)}/publish",
            idempotency_key=idempotency_key,
        )

    def unpublish_site_page(
        self,
        kind: Literal["blog", "docs", "legal"],
        slug: str,
        *,
        idempotency_key: str | None = None,
    ) -> types.SitePage:
        return self.request(
            "POST",
            f"/api/system/pages/{segment(kind)}/{segment(slug)}/unpublish",
            idempotency_key=idempotency_key,
        )

    def resolve_task(
        self, id: str, body: types.Resolution, *, idempotency_key: str | None = None
    ) -> types.TaskDetail:
        "The task is `applying` for 60 seconds, and can be undone until it is `resolved`."
        return self.request(
            "POST", f"/api/tasks/{segment(id)}/resolve", body, idempotency_key=idempotency_key
        )

    def undo_task(
        self, id: str, body: types.Acting | None = None, *, idempotency_key: str | None = None
    ) -> types.TaskDetail:
        "Back to `pending`, with no trace of the decision."
        return self.request(
            "POST", f"/api/tasks/{segment(id)}/undo", body, idempotency_key=idempotency_key
        )

    def cancel_task(
        self, id: str, body: types.Cancellation | None = None, *, idempotency_key: str | None = None
    ) -> types.TaskDetail:
        return self.request(
            "POST", f"/api/tasks/{segment(id)}/cancel", body, idempotency_key=idempotency_key
        )

    def reassign_task(
        self, id: str, body: types.Reassignment, *, idempotency_key: str | None = None
    ) -> types.TaskDetail:
        "Replaces both the role and the member. Set both to null to open the task to anyone."
        return self.request(
            "POST", f"/api/tasks/{segment(id)}/reassign", body, idempotency_key=idempotency_key
        )

    def list_tasks(
        self,
        *,
        view: Literal["mine", "roles", "anyone", "open", "resolved"] | None = None,
        status: Literal["pending", "applying", "resolved", "cancelled", "expired"] | None = None,
        object: str | None = None,
        record_id: str | None = None,
        subscriber: str | None = None,
        run: str | None = None,
        correlation_id: str | None = None,
        member: str | None = None,
        limit: int | None = None,
    ) -> Iterator[types.TaskSummary]:
        "Newest first; in the views of open tasks, by priority before that. The view `resolved` has every closed task, the cancelled and the expired too."
        return self.pages(
            "/api/tasks",
            {
                "view": view,
                "status": status,
                "object": object,
                "record_id": record_id,
                "subscriber": subscriber,
                "run": run,
                "correlation_id": correlation_id,
                "member": member,
                "limit": limit,
            },
        )

    def create_task(
        self, body: types.NewTask, *, idempotency_key: str | None = None
    ) -> types.TaskDetail:
        return self.request("POST", "/api/tasks", body, idempotency_key=idempotency_key)

    def count_tasks(self, *, member: str | None = None) -> types.TaskCounts:
        return self.request("GET", "/api/task-counts", query={"member": member})

    def get_task(self, id: str, *, member: str | None = None) -> types.TaskDetail:
        return self.request("GET", f"/api/tasks/{segment(id)}", query={"member": member})

    def list_rules(
        self, *, object: str | None = None, limit: int | None = None
    ) -> Iterator[types.DecisionRule]:
        "Every published workflow that only opens a task about a record."
        return self.pages("/api/decision-rules", {"object": object, "limit": limit})

    def get_rule(self, key: str) -> types.DecisionRule:
        return self.request("GET", f"/api/decision-rules/{segment(key)}")

    def save_rule(self, key: str, body: types.RuleForm) -> types.DecisionRule:
        "Publishes the workflow of that key, which is live at once."
        return self.request("PUT", f"/api/decision-rules/{segment(key)}", body)

    def try_rule(
        self, key: str, body: types.RecordTrial, *, idempotency_key: str | None = None
    ) -> types.RuleTrial:
        "The task that saving this record would open, or why none would. It creates nothing."
        return self.request(
            "POST",
            f"/api/decision-rules/{segment(key)}/test",
            body,
            idempotency_key=idempotency_key,
        )

    def preview_template(
        self, body: types.PreviewRequest, *, idempotency_key: str | None = None
    ) -> types.Preview:
        "Renders a document without saving it."
        return self.request("POST", "/api/templates/preview", body, idempotency_key=idempotency_key)

    def send_test_email(
        self, body: types.TestSend, *, idempotency_key: str | None = None
    ) -> types.RumboTemplatesPreviewRoutesSentTest:
        "Sends the preview to one address, with [Test] before its subject."
        return self.request("POST", "/api/templates/test", body, idempotency_key=idempotency_key)

    def list_templates(
        self, *, is_layout: bool | None = None, search: str | None = None, limit: int | None = None
    ) -> Iterator[types.TemplateSummary]:
        return self.pages(
            "/api/templates", {"is_layout": is_layout, "search": search, "limit": limit}
        )

    def get_template(self, key: str) -> types.TemplateDetail:
        return self.request("GET", f"/api/templates/{segment(key)}")

    def save_template(
        self, key: str, body: types.TemplateDocument, *, version: int | None = None
    ) -> types.SavedTemplate:
        "A change makes the next version, which every email queued from now on uses."
        return self.request(
            "PUT", f"/api/templates/{segment(key)}", body, query={"version": version}
        )

    def delete_template(self, key: str) -> None:
        "Only one that nothing uses. What was sent with it stays readable."
        return self.request("DELETE", f"/api/templates/{segment(key)}")

    def list_template_versions(
        self, key: str, *, limit: int | None = None
    ) -> Iterator[types.TemplateVersionSummary]:
        return self.pages(f"/api/templates/{segment(key)}/versions", {"limit": limit})

    def get_template_version(self, key: str, version: int) -> types.TemplateVersion:
        "To restore it, PUT its document."
        return self.request("GET", f"/api/templates/{segment(key)}/versions/{segment(version)}")

    def list_action_presets(self) -> Iterator[types.ActionPreset]:
        "The cards of the editor's palette."
        return self.pages("/api/workflows/action-presets", {})

    def list_action_schemas(self) -> Iterator[types.ActionDefinition]:
        return self.pages("/api/workflows/action-schemas", {})

    def get_action_schema(self, action_type: str) -> types.ActionDefinition:
        return self.request("GET", f"/api/workflows/action-schemas/{segment(action_type)}")

    def list_trigger_presets(self) -> Iterator[types.TriggerPreset]:
        "Ready-made values for a document's `trigger` and `reentry`."
        return self.pages("/api/workflows/trigger-presets", {})

    def list_trigger_schemas(self) -> Iterator[types.TriggerDefinition]:
        return self.pages("/api/workflows/trigger-schemas", {})

    def get_document_schema(self) -> dict[str, Any]:
        "The JSON Schema of a workflow's own fields."
        return self.request("GET", "/api/drafts/schema")

    def get_vocabulary(self) -> types.Names:
        "Names to offer in forms. Events come from the project's latest 10,000."
        return self.request("GET", "/api/vocabulary")

    def list_variables(
        self, body: types.Point, *, idempotency_key: str | None = None
    ) -> types.PageVariable:
        "The variables that exist before an action, with the attributes and event data seen."
        return self.request("POST", "/api/drafts/variables", body, idempotency_key=idempotency_key)

    def preview_wait(
        self, body: types.WaitQuestion, *, idempotency_key: str | None = None
    ) -> types.WaitEnd:
        "When a run that reached this action now would go on."
        return self.request("POST", "/api/drafts/wait", body, idempotency_key=idempotency_key)

    def preview_schedule(
        self, body: types.ScheduleQuestion, *, idempotency_key: str | None = None
    ) -> types.NextStarts:
        "The next few times that this trigger would start a workflow by the clock."
        return self.request("POST", "/api/drafts/schedule", body, idempotency_key=idempotency_key)

    def count_audience(
        self, body: types.AudienceQuestion, *, idempotency_key: str | None = None
    ) -> types.AudienceSize:
        "How many people an execution for this audience would take in now, before any refusals."
        return self.request("POST", "/api/drafts/audience", body, idempotency_key=idempotency_key)

    def list_changes(self, key: str, *, version: int | None = None) -> types.Changes:
        "What the draft changes in the latest version, or what `version` changed in the one before."
        return self.request(
            "GET", f"/api/workflows/{segment(key)}/changes", query={"version": version}
        )

    def list_workflow_templates(self) -> Iterator[types.WorkflowTemplate]:
        return self.pages("/api/workflow-templates", {})

    def use_workflow_template(
        self, id: str, body: types.TemplateUse, *, idempotency_key: str | None = None
    ) -> types.PageWorkflow:
        "Saves it as a new draft, followed by those of the workflows that it starts."
        return self.request(
            "POST",
            f"/api/workflow-templates/{segment(id)}/drafts",
            body,
            idempotency_key=idempotency_key,
        )

    def list_workflows(self, *, limit: int | None = None) -> Iterator[types.WorkflowSummary]:
        return self.pages("/api/workflows", {"limit": limit})

    def get_workflow(self, key: str) -> types.Workflow:
        return self.request("GET", f"/api/workflows/{segment(key)}")

    def save_workflow(
        self, key: str, body: dict[str, Any], *, revision: int | None = None
    ) -> types.Workflow:
        "Saves the document as the draft, finished or not, and lists its problems."
        return self.request(
            "PUT", f"/api/workflows/{segment(key)}", body, query={"revision": revision}
        )

    def delete_workflow(self, key: str) -> None:
        "Only a draft that was never published: runs and messages refer to the others."
        return self.request("DELETE", f"/api/workflows/{segment(key)}")

    def publish_workflow(
        self, key: str, *, revision: int | None = None, idempotency_key: str | None = None
    ) -> types.Published:
        "Freezes the draft as the next version, or answers 422 with all of its errors."
        return self.request(
            "POST",
            f"/api/workflows/{segment(key)}/publish",
            query={"revision": revision},
            idempotency_key=idempotency_key,
        )

    def disable_workflow(self, key: str, *, idempotency_key: str | None = None) -> types.Workflow:
        "Its trigger starts nothing more. Runs that have begun go on."
        return self.request(
            "POST", f"/api/workflows/{segment(key)}/disable", idempotency_key=idempotency_key
        )

    def enable_workflow(self, key: str, *, idempotency_key: str | None = None) -> types.Workflow:
        return self.request(
            "POST", f"/api/workflows/{segment(key)}/enable", idempotency_key=idempotency_key
        )

    def list_versions(
        self, key: str, *, limit: int | None = None
    ) -> Iterator[types.VersionSummary]:
        return self.pages(f"/api/workflows/{segment(key)}/versions", {"limit": limit})

    def get_version(self, key: str, version: int) -> types.WorkflowVersion:
        return self.request("GET", f"/api/workflows/{segment(key)}/versions/{segment(version)}")
