"""Written by scripts/sdks.py from the API's description."""

from __future__ import annotations

# ruff: noqa

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class Acceptance(TypedDict):
    token: str
    password: NotRequired[str | None]
    name: NotRequired[str | None]
    locale: NotRequired[Literal["en", "es"] | None]
    email: NotRequired[str | None]
    project_name: NotRequired[str | None]
    timezone: NotRequired[str | None]
    is_test: NotRequired[bool]


class Accepted(TypedDict):
    count: int


class Acting(TypedDict):
    member: NotRequired[str | None]


class ActionEntry(TypedDict):
    action_type: str
    config: NotRequired[dict[str, Any]]
    on_error: NotRequired[Literal["pause", "continue"] | None]
    position: NotRequired[int | None]


class ActionPreset(TypedDict):
    id: str
    label: str
    icon: str
    ui_category: Literal["communication", "flow", "time", "crm", "data"]
    description: str
    action_type: str
    config: dict[str, Any]


class Actor(TypedDict):
    type: Literal["key", "member", "system"]
    id: str | None
    name: str


class ApiKey(TypedDict):
    id: str
    name: str
    kind: Literal["public", "secret", "restricted"]
    ceiling: Literal["public", "secret"]
    scopes: list[str]
    hint: str
    created_at: str
    revoked_at: str | None


class Assignment(TypedDict):
    plan: str | None


Subscriber: TypeAlias = str


class Audience(TypedDict):
    subscribers: NotRequired[list[Subscriber] | None]
    tag: NotRequired[str | None]
    segment: NotRequired[str | None]
    all: NotRequired[Literal[True] | None]


class AudienceQuestion(TypedDict):
    audience: Audience


class AudienceSize(TypedDict):
    count: int
    unknown: list[str]


class AuditEntry(TypedDict):
    id: str
    at: str
    actor: Actor
    action: str
    area: str
    target: str
    details: dict[str, Any]
    times: int


class BranchResult(TypedDict):
    step: str
    people: int
    converted: int
    rate: float
    low: float
    high: float


class BroadcastPlan(TypedDict):
    channel: NotRequired[Literal["email", "push", "sms"]]
    message: NotRequired[dict[str, Any]]
    name: str
    audience: Audience
    data: NotRequired[dict[str, Any]]
    send_at: NotRequired[str | None]
    in_each_zone: NotRequired[bool]
    draft: NotRequired[bool]


class BroadcastSummary(TypedDict):
    id: str
    name: str
    channel: Literal["email", "push", "sms"]
    status: Literal["draft", "scheduled", "running", "paused", "completed", "cancelled", "failed"]
    send_at: str | None
    in_each_zone: bool
    starts_at: str | None
    execution_id: str | None
    people: int
    error: str | None
    created_at: str


class BroadcastToRehearse(TypedDict):
    channel: NotRequired[Literal["email", "push", "sms"]]
    message: NotRequired[dict[str, Any]]
    audience: Audience
    data: NotRequired[dict[str, Any]]


class Cancellation(TypedDict):
    member: NotRequired[str | None]
    comment: NotRequired[str | None]


class ChangedValue(TypedDict):
    before: Any
    after: Any


class ChatButton(TypedDict):
    id: str
    title: str


class ChatParameter(TypedDict):
    type: NotRequired[Literal["text", "payload", "image", "video", "document"]]
    parameter_name: NotRequired[str | None]
    text: NotRequired[str | None]
    payload: NotRequired[str | None]
    link: NotRequired[str | None]


class ChatReply(TypedDict):
    text: str
    member: NotRequired[str | None]


class Clock(TypedDict):
    now: str


class ClockMove(TypedDict):
    to: NotRequired[str | None]
    advance_seconds: NotRequired[float | None]


class Connector(TypedDict):
    key: str
    type: str
    channel: str
    config: dict[str, Any]
    status: Literal["ok", "throttled", "broken"]
    error: str | None
    held_until: str | None
    inbound_url: str | None


class ConnectorConfig(TypedDict):
    type: str
    config: NotRequired[dict[str, Any]]


class ConnectorType(TypedDict):
    type: str
    label: str
    channel: str
    description: str
    config_schema: dict[str, Any]


class ConsentChange(TypedDict):
    channel: Literal["email", "push", "sms", "whatsapp"]
    topic: str | None
    subscribed: bool
    source: str
    actor: str
    created_at: str


class ConsentChoice(TypedDict):
    channel: NotRequired[Literal["email", "push", "sms", "whatsapp"] | None]
    topic: NotRequired[str | None]
    subscribed: bool


class Counts(TypedDict):
    entered: int
    runs: dict[
        Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ],
        int,
    ]


class Customer(TypedDict):
    id: str
    name: str
    is_test: bool
    plan_key: str | None
    created_at: str


class DayOfMessages(TypedDict):
    day: str
    channel: str
    count: int


class Decision(TypedDict):
    outcome: str
    comment: NotRequired[str | None]


class Deletion(TypedDict):
    actor: NotRequired[str | None]
    fields: NotRequired[dict[str, Any]]
    event: NotRequired[Literal["insert", "update"] | None]


class DeliverySummary(TypedDict):
    id: str
    channel: str
    connector: str | None
    captured: bool
    subscriber: str | None
    address: str | None
    workflow: str | None
    execution_id: str | None
    run_id: str | None
    status: Literal["pending", "failed", "dead", "skipped", "sent", "delivered", "read", "bounced"]
    attempts: int
    reason: str | None
    next_attempt_at: str | None
    may_have_repeated: bool
    response_code: int | None
    response: str | None
    created_at: str
    finished_at: str | None
    preview: str | None


class Device(TypedDict):
    token: str
    platform: Literal["ios", "android", "web"]
    kind: NotRequired[Literal["token", "fid"]]


class Event(TypedDict):
    name: str
    subscriber: str
    data: NotRequired[dict[str, Any]]
    occurred_at: NotRequired[str | None]
    start_workflows: NotRequired[bool | None]


class EventBatch(TypedDict):
    events: list[Event]


class ExecutionSummary(TypedDict):
    id: str
    workflow: str
    version: int
    kind: Literal["manual", "scheduled", "triggered"]
    status: Literal["running", "paused", "completed", "cancelled"]
    audience: dict[str, Any] | None
    runs: dict[
        Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ],
        int,
    ]
    refused: int
    created_at: str


class Failures(TypedDict):
    since: NotRequired[str | None]
    connector: NotRequired[str | None]
    channel: NotRequired[str | None]
    execution: NotRequired[str | None]
    subscriber: NotRequired[str | None]
    dry_run: NotRequired[bool]


class Fault(TypedDict):
    path: str
    message: str


class FieldChange(TypedDict):
    field: str
    before: Any
    after: Any


class Finding(TypedDict):
    held: bool
    text: str


class FrequencyCap(TypedDict):
    duration: float
    unit: Literal["seconds", "minutes", "hours", "days", "weeks"]
    channel: Literal["email", "push", "sms", "whatsapp"]
    limit: int


class GivenEvent(TypedDict):
    name: str
    data: NotRequired[dict[str, Any]]


class GroupChange(TypedDict):
    name: NotRequired[str | None]
    seller: NotRequired[str | None]


class HistoryEntry(TypedDict):
    kind: Literal["event", "reply", "entered", "message", "left", "consent"]
    source_id: str
    at: str
    title: str | None
    channel: str | None
    status: str | None
    data: dict[str, Any] | None


Tag: TypeAlias = str


class ImportOptions(TypedDict):
    mapping: NotRequired[dict[str, str | None]]
    formats: NotRequired[
        dict[
            str,
            Literal[
                "text", "boolean", "day_first", "month_first", "decimal_point", "decimal_comma"
            ],
        ]
    ]
    country: NotRequired[str | None]
    tags: NotRequired[list[Tag]]
    unsubscribe: NotRequired[bool]
    start_workflows: NotRequired[bool]


class ImportSummary(TypedDict):
    id: str
    file_name: str
    status: Literal["draft", "running", "completed", "failed"]
    error: str | None
    total: int
    created: int
    updated: int
    refused: int
    opted_out: int
    created_at: str


class InboundAddress(TypedDict):
    url: str


class Invitation(TypedDict):
    kind: Literal["invitation", "reset"]
    link: str | None
    expires_at: str


class InvitationRequest(TypedDict):
    by_mail: NotRequired[bool]


class IssuedKey(TypedDict):
    id: str
    name: str
    kind: Literal["public", "secret", "restricted"]
    ceiling: Literal["public", "secret"]
    scopes: list[str]
    hint: str
    created_at: str
    revoked_at: str | None
    key: str


class Limits(TypedDict):
    subscribers: NotRequired[int | None]
    members: NotRequired[int | None]
    workflows: NotRequired[int | None]
    messages_per_month: NotRequired[int | None]


class Line(TypedDict):
    at: str | None
    step: str | None
    text: str
    findings: list[Finding]


class LinkInfo(TypedDict):
    kind: Literal["setup", "invitation", "reset"]
    projects: list[str]
    email: str | None
    name: str | None


class ListedRecord(TypedDict):
    object: str
    id: str
    fields: dict[str, Any]
    created_at: str
    updated_at: str


class LogEntry(TypedDict):
    action: str
    actor: str
    comment: str | None
    detail: str | None
    at: str


class Measures(TypedDict):
    entered: int
    sent: int
    delivered: int
    clicked: int
    converted: int
    unsubscribed: int


Role: TypeAlias = str


class MemberChange(TypedDict):
    name: NotRequired[str | None]
    phone: NotRequired[str | None]
    roles: NotRequired[list[Role] | None]
    active: NotRequired[bool | None]


class MemberInfo(TypedDict):
    id: int
    email: str
    name: str
    phone: str | None
    roles: list[str]
    active: bool
    status: Literal["added", "invited", "joined", "deactivated"]
    created_at: str


class MemberNotice(TypedDict):
    id: str
    event_type: str
    title: str
    message: str
    link: str | None
    is_read: bool
    created_at: str


class Membership(TypedDict):
    key: str
    name: str


class Merge(TypedDict):
    source: str


class MessageToPreview(TypedDict):
    channel: NotRequired[Literal["email", "push", "sms"]]
    message: NotRequired[dict[str, Any]]
    subscriber: NotRequired[str | None]
    data: NotRequired[dict[str, Any]]


class NamedProfile(TypedDict):
    email: NotRequired[str | None]
    phone: NotRequired[str | None]
    name: NotRequired[str | None]
    timezone: NotRequired[str | None]
    locale: NotRequired[str | None]
    tags: NotRequired[list[Tag] | None]
    attributes: NotRequired[dict[str, Any] | None]
    external_id: str


class NamedSave(TypedDict):
    fields: NotRequired[dict[str, Any]]
    event: NotRequired[Literal["insert", "update"] | None]
    id: str


class Names(TypedDict):
    tags: list[str]
    events: list[str]
    operators: dict[str, Literal["none", "scalar", "ordered", "text", "list", "period"]]


class NewKey(TypedDict):
    name: str
    kind: Literal["public", "secret", "restricted"]
    ceiling: NotRequired[Literal["public", "secret"]]
    scopes: NotRequired[list[str] | None]


class NewMove(TypedDict):
    to_version: NotRequired[int | None]
    from_version: NotRequired[int | None]
    steps: NotRequired[dict[str, str]]
    preview: NotRequired[bool]


class NewSuppression(TypedDict):
    channel: NotRequired[Literal["email", "sms", "whatsapp"]]
    address: str
    detail: NotRequired[str | None]


class NextStarts(TypedDict):
    starts: list[str]
    timezone: str


class Notices(TypedDict):
    items: list[MemberNotice]
    next: str | None
    unread: int


class Object(TypedDict):
    key: str
    label: str | None
    external: bool


class ObjectSettings(TypedDict):
    label: NotRequired[str | None]
    external: NotRequired[bool | None]


class OpenQuestion(TypedDict):
    step: str
    action: int
    action_type: str
    kind: Literal["reply", "event", "decision", "response"]
    config: dict[str, Any]


class OptOut(TypedDict):
    channel: Literal["email", "push", "sms", "whatsapp"]
    topic: str | None


class Option(TypedDict):
    id: str
    label: str
    require_comment: NotRequired[bool]


class Outcomes(TypedDict):
    sent: int
    failed: int


class OwnProject(TypedDict):
    name: str
    timezone: NotRequired[str | None]
    is_test: NotRequired[bool]


class PagePreview(TypedDict):
    html: str


class PageActionPreset(TypedDict):
    items: list[ActionPreset]
    next: str | None


class PageApiKey(TypedDict):
    items: list[ApiKey]
    next: str | None


class PageAuditEntry(TypedDict):
    items: list[AuditEntry]
    next: str | None


class PageBroadcastSummary(TypedDict):
    items: list[BroadcastSummary]
    next: str | None


class PageConnectorType(TypedDict):
    items: list[ConnectorType]
    next: str | None


class PageConnector(TypedDict):
    items: list[Connector]
    next: str | None


class PageCustomer(TypedDict):
    items: list[Customer]
    next: str | None


class PageDeliverySummary(TypedDict):
    items: list[DeliverySummary]
    next: str | None


class PageExecutionSummary(TypedDict):
    items: list[ExecutionSummary]
    next: str | None


class PageHistoryEntry(TypedDict):
    items: list[HistoryEntry]
    next: str | None


class PageImportSummary(TypedDict):
    items: list[ImportSummary]
    next: str | None


class PageListedRecord(TypedDict):
    items: list[ListedRecord]
    next: str | None


class PageMemberInfo(TypedDict):
    items: list[MemberInfo]
    next: str | None


class PageMembership(TypedDict):
    items: list[Membership]
    next: str | None


class PageObject(TypedDict):
    items: list[Object]
    next: str | None


class PageStr(TypedDict):
    items: list[str]
    next: str | None


class PasswordChange(TypedDict):
    current: str
    password: str


class Period(TypedDict):
    duration: float
    unit: Literal["seconds", "minutes", "hours", "days", "weeks"]


class Permission(TypedDict):
    name: str
    description: str
    role: Literal["member", "viewer", "editor", "admin", "owner"]
    applies_to: Literal["console", "api", "both"]
    public: bool
    routine: bool
    audited: bool


class Plan(TypedDict):
    name: str
    price: NotRequired[str]
    stripe_price: NotRequired[str | None]
    is_default: NotRequired[bool]
    capabilities: NotRequired[list[Literal["email", "push", "sms", "whatsapp", "webhook"]]]
    features: NotRequired[
        list[Literal["segments", "imports", "broadcasts", "rehearsals", "own_roles", "audit_log"]]
    ]
    limits: NotRequired[Limits]


class PlatformSchemas(TypedDict):
    plan: dict[str, Any]
    platform: dict[str, Any]


class Point(TypedDict):
    document: NotRequired[dict[str, Any] | None]
    step: NotRequired[str | None]
    action: NotRequired[int]


class Predicate(TypedDict):
    field: str
    operator: Literal[
        "eq",
        "neq",
        "gt",
        "gte",
        "lt",
        "lte",
        "in",
        "not_in",
        "contains",
        "not_contains",
        "starts_with",
        "ends_with",
        "exists",
        "not_exists",
        "within_last",
        "not_within_last",
        "older_than",
        "changed",
    ]
    value: NotRequired[Any]
    value_from: NotRequired[str | None]


class Preview(TypedDict):
    subject: str
    html: str | None
    text: str
    locale: str | None
    variables: list[str]
    missing: list[str]
    warnings: list[str]


class PreviewedMessage(TypedDict):
    message: dict[str, str]
    missing: list[str]


class Problem(TypedDict):
    path: str
    message: str
    severity: NotRequired[Literal["error", "warning"]]
    step: NotRequired[str | None]
    action: NotRequired[int | None]
    field: NotRequired[str | None]


class ProblemDetails(TypedDict):
    type: NotRequired[str]
    title: str
    status: int
    detail: str
    errors: list[Fault]


class Profile(TypedDict):
    email: NotRequired[str | None]
    phone: NotRequired[str | None]
    name: NotRequired[str | None]
    timezone: NotRequired[str | None]
    locale: NotRequired[str | None]
    tags: NotRequired[list[Tag] | None]
    attributes: NotRequired[dict[str, Any] | None]


class ProfileChange(TypedDict):
    name: NotRequired[str | None]
    locale: NotRequired[Literal["en", "es"] | None]


class ProjectChange(TypedDict):
    name: NotRequired[str | None]
    timezone: NotRequired[str | None]
    settings: NotRequired[dict[str, Any] | None]


class Published(TypedDict):
    version: int
    warnings: list[Problem]


class Purchase(TypedDict):
    plan: str


class QueuedBatch(TypedDict):
    execution_id: str
    count: int


class QueuedMessage(TypedDict):
    run_id: str


class QuietHours(TypedDict):
    start: str
    end: str
    channels: NotRequired[list[Literal["email", "push", "sms", "whatsapp"]] | None]


class ReadNotices(TypedDict):
    ids: NotRequired[list[str] | None]


class Reassignment(TypedDict):
    assigned_role: NotRequired[str | None]
    assigned_member: NotRequired[str | None]
    member: NotRequired[str | None]
    comment: NotRequired[str | None]


class Recipient(TypedDict):
    subscriber: NotRequired[str | None]
    to: NotRequired[str | None]
    data: NotRequired[dict[str, Any]]


class Record(TypedDict):
    object: str
    id: str
    fields: dict[str, Any]


DeleteItem: TypeAlias = str


class RecordBatch(TypedDict):
    actor: NotRequired[str | None]
    records: NotRequired[list[NamedSave]]
    delete: NotRequired[list[DeleteItem]]


class RecordSave(TypedDict):
    actor: NotRequired[str | None]
    fields: NotRequired[dict[str, Any]]
    event: NotRequired[Literal["insert", "update"] | None]


class RecordTrial(TypedDict):
    record_id: NotRequired[str | None]


class RecordedEvent(TypedDict):
    id: str
    name: str
    subscriber: str
    data: dict[str, Any]
    occurred_at: str


class RefusedEntry(TypedDict):
    id: str
    workflow: str
    execution_id: str
    subscriber: str | None
    reason: Literal["conditions", "once", "not_while_inside", "cooldown", "restart", "depth"]
    created_at: str


class RefusedRow(TypedDict):
    row: int
    message: str


class RegisteredDevice(TypedDict):
    token: str
    platform: str
    kind: str
    registered_at: str


class ReportDay(TypedDict):
    entered: int
    sent: int
    delivered: int
    clicked: int
    converted: int
    unsubscribed: int
    day: str


class ResetRequest(TypedDict):
    email: str
    locale: NotRequired[Literal["en", "es"] | None]


class Resolution(TypedDict):
    member: NotRequired[str | None]
    comment: NotRequired[str | None]
    outcome: str


class RoleModel(TypedDict):
    name: str
    description: str
    permissions: list[str]
    built_in: bool
    members: int


class RoleDefinition(TypedDict):
    description: NotRequired[str]
    permissions: NotRequired[list[str]]


class Rotation(TypedDict):
    overlap_seconds: NotRequired[int]


class RuleForm(TypedDict):
    name: str
    enabled: NotRequired[bool]
    conditions: NotRequired[list[Any]]
    object: str
    events: NotRequired[list[Literal["insert", "update", "delete"]]]
    updates: NotRequired[Literal["all", "relevant"]]
    task: dict[str, Any]
    callback: NotRequired[dict[str, Any] | None]


class RunPolicy(TypedDict):
    timeout_ms: int
    retries: int


class RunSummary(TypedDict):
    id: str
    execution_id: str
    workflow: str
    version: int
    subscriber: str | None
    subscriber_name: str | None
    status: Literal[
        "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
    ]
    paused: bool
    step: str
    action: int
    wake_at: str | None
    context: dict[str, Any]
    error: str | None
    created_at: str
    ended_at: str | None


class SampleMessage(TypedDict):
    step: str
    action: int
    action_type: str
    subscriber: str | None
    channel: str
    address: str | None
    at: str
    message: dict[str, Any]


class SampleRow(TypedDict):
    row: int
    cells: list[str]
    problem: str | None


class SavedMember(TypedDict):
    id: int
    email: str
    name: str
    phone: str | None
    roles: list[str]
    active: bool
    status: Literal["added", "invited", "joined", "deactivated"]
    created_at: str
    warnings: list[str]


class SavedSegment(TypedDict):
    key: str
    name: str
    conditions: list[dict[str, Any]]
    status: Literal["running", "completed"]
    count: int | None


class SavedTemplate(TypedDict):
    key: str
    name: str
    is_layout: bool
    layout: str | None
    locales: list[str]
    version: int
    updated_at: str
    document: dict[str, Any]
    used_by: list[str]
    warnings: list[str]


class Seller(TypedDict):
    id: int
    email: str
    name: str
    active: bool


class SentTemplate(TypedDict):
    name: str
    language: dict[str, str]
    components: list[dict[str, Any]]


class SessionMember(TypedDict):
    id: int
    email: str
    name: str
    locale: str | None
    roles: list[str]


class SessionProject(TypedDict):
    id: str
    name: str
    timezone: str | None
    is_test: bool


class Setback(TypedDict):
    step: str
    action: int
    action_type: str
    kind: Literal["skipped", "failed"]
    reason: str
    count: int
    examples: list[str]


class SignIn(TypedDict):
    email: str
    password: str


class SignUp(TypedDict):
    email: str
    locale: NotRequired[Literal["en", "es"] | None]


class SignUpState(TypedDict):
    open: bool


class SigningSecret(TypedDict):
    created_at: str | None
    secret: str | None


class SimulatedMessage(TypedDict):
    phone: str
    name: NotRequired[str | None]
    text: NotRequired[str]
    button_id: NotRequired[str | None]
    replying_to: NotRequired[str | None]


class SingleMessage(TypedDict):
    subscriber: NotRequired[str | None]
    to: NotRequired[str | None]
    data: NotRequired[dict[str, Any]]
    channel: NotRequired[Literal["email", "push", "sms"]]
    message: NotRequired[dict[str, Any]]


class SitePage(TypedDict):
    kind: Literal["blog", "docs", "legal"]
    slug: str
    draft: dict[str, Any]
    published_at: str | None
    has_unpublished_changes: bool


class SplitResult(TypedDict):
    step: str
    branches: list[BranchResult]
    leader: str | None


class StandingChange(TypedDict):
    is_lead: NotRequired[bool]
    group: NotRequired[str | None]
    seller: NotRequired[str | None]


class Start(TypedDict):
    audience: NotRequired[Audience | None]
    data: NotRequired[dict[str, Any]]


class StatusFeed(TypedDict):
    name: str
    url: str
    format: NotRequired[Literal["statuspage", "google", "meta"]]
    product: NotRequired[str | None]


class StepCounts(TypedDict):
    entered: int
    runs: dict[
        Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ],
        int,
    ]
    actions: list[Counts]


class StepMove(TypedDict):
    move: int
    stay: int
    wake: int
    to: str | None
    reasons: dict[str, int]


class Story(TypedDict):
    run_id: str
    status: Literal[
        "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
    ]
    entered_at: str
    lines: list[Line]
    next: Line | None


class StripePage(TypedDict):
    url: str


class SubscriberModel(TypedDict):
    external_id: str
    email: str | None
    phone: str | None
    name: str | None
    timezone: str | None
    locale: str | None
    tags: list[str]
    attributes: dict[str, Any]
    anonymous: bool
    created_at: str
    updated_at: str


class SubscriberBatch(TypedDict):
    subscribers: list[NamedProfile]


class Subscription(TypedDict):
    status: str
    paying: bool
    period_ends_at: str | None
    cancelling: bool


class SubscriptionForm(TypedDict):
    name: str
    enabled: NotRequired[bool]
    conditions: NotRequired[list[Any]]
    object: NotRequired[str | None]
    events: list[str]
    payload: NotRequired[Literal["record", "keys", "template"] | None]
    template: NotRequired[str | None]
    connector: NotRequired[str | None]
    endpoint: NotRequired[dict[str, Any] | None]


class Support(TypedDict):
    available: bool


class SupportRequest(TypedDict):
    subject: str
    message: str


class SuppressedAddress(TypedDict):
    id: str
    channel: Literal["email", "push", "sms", "whatsapp"]
    address: str
    reason: Literal["bounce", "complaint", "stop", "manual", "unsubscribed"]
    detail: str | None
    created_at: str


AddItem: TypeAlias = str


RemoveItem: TypeAlias = str


class TagChange(TypedDict):
    add: NotRequired[list[AddItem]]
    remove: NotRequired[list[RemoveItem]]


class TaskCounts(TypedDict):
    mine: int
    roles: int
    anyone: int
    open: int


class TaskOption(TypedDict):
    id: str
    label: str
    require_comment: bool


class TaskPreview(TypedDict):
    title: str
    description: str | None
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[TaskOption]
    due_at: str | None
    escalates_at: str | None
    expires_at: str | None
    escalate_to_role: str | None
    escalate_to_member: str | None


class TaskSummary(TypedDict):
    id: str
    status: Literal["pending", "applying", "resolved", "cancelled", "expired"]
    title: str
    description: str | None
    object: str | None
    record_id: str | None
    record_changes: dict[str, ChangedValue] | None
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[TaskOption]
    require_comment: bool
    due_at: str | None
    overdue: bool
    escalate_after_minutes: float | None
    escalate_to_role: str | None
    escalate_to_member: str | None
    escalated_at: str | None
    on_resolve_workflow: str | None
    callback_connector: str | None
    callback_url: str | None
    correlation_id: str | None
    source: str | None
    run_id: str | None
    outcome: str | None
    comment: str | None
    decided_by: str | None
    decided_by_name: str | None
    apply_at: str | None
    undo_seconds: float | None
    can_decide: bool
    can_undo: bool
    created_at: str
    closed_at: str | None


class TaskTemplate(TypedDict):
    name: str
    language: str


class TemplateDetail(TypedDict):
    key: str
    name: str
    is_layout: bool
    layout: str | None
    locales: list[str]
    version: int
    updated_at: str
    document: dict[str, Any]
    used_by: list[str]


class TemplatePart(TypedDict):
    type: Literal["header", "body", "button"]
    sub_type: Literal["quick_reply", "url"] | None
    index: int | None
    parameter_type: str
    variables: list[str]


class TemplateSummary(TypedDict):
    key: str
    name: str
    is_layout: bool
    layout: str | None
    locales: list[str]
    version: int
    updated_at: str


class TemplateUse(TypedDict):
    key: str
    sellers: NotRequired[list[str]]


class TemplateUsed(TypedDict):
    key: str
    version: int
    locale: str | None
    layout: str | None
    layout_version: int | None


class TemplateVersion(TypedDict):
    version: int
    saved_by: Actor
    saved_at: str
    document: dict[str, Any]


class TemplateVersionSummary(TypedDict):
    version: int
    saved_by: Actor
    saved_at: str


class Token(TypedDict):
    token: str


class Topic(TypedDict):
    key: str
    name: str
    description: str | None


class TopicFields(TypedDict):
    name: str
    description: NotRequired[str | None]


class Tracked(TypedDict):
    success: bool
    errors: list[Fault]


class TrailEntry(TypedDict):
    at: str
    version: int
    step: str
    action: int
    action_type: str | None
    outcome: str
    detail: Any


class Trial(TypedDict):
    to: NotRequired[str | None]


class TriggerDefinition(TypedDict):
    type: str
    label: str
    description: str
    config_schema: dict[str, Any]


class TriggerEntry(TypedDict):
    type: str


class TriggerPreset(TypedDict):
    id: str
    label: str
    trigger: dict[str, Any]
    reentry: dict[str, Any]


class Usage(TypedDict):
    measure: Literal["subscribers", "members", "workflows", "messages_per_month"]
    used: int
    limit: int | None


class Variable(TypedDict):
    path: str
    type: Literal["text", "number", "boolean", "date", "list", "object", "unknown"]
    optional: bool


class Variant(TypedDict):
    subject: NotRequired[str | None]
    html: NotRequired[str | None]
    mjml: NotRequired[str | None]
    text: NotRequired[str | None]


class Verdict(TypedDict):
    result: Literal["sent", "connected", "failed", "unknown"]
    reason: str | None
    response: str | None


class Verification(TypedDict):
    token: str
    name: str
    project_name: str
    timezone: NotRequired[str | None]
    password: str
    locale: NotRequired[Literal["en", "es"] | None]


class VersionSummary(TypedDict):
    version: int
    published_by: Actor
    published_at: str


class WaitEnd(TypedDict):
    now: str
    resumes_at: str | None
    timezone: str


class WaitQuestion(TypedDict):
    action: ActionEntry
    subscriber: NotRequired[str | None]


class WebhookSubscription(TypedDict):
    key: str
    name: str
    enabled: bool
    object: str | None
    events: list[str]
    conditions: list[Any]
    warnings: list[Fault]
    id: str
    payload: Literal["record", "keys", "template"]
    template: str | None
    connector: str | None
    endpoint: dict[str, Any] | None


class WhatsAppTemplate(TypedDict):
    name: str
    language: str
    category: str
    header: str | None
    body: str
    footer: str | None
    buttons: list[str]
    parts: list[TemplatePart]


class Why(TypedDict):
    summary: Line
    runs: list[Story]
    refusals: list[Line]


class Workflow(TypedDict):
    key: str
    name: str
    enabled: bool
    trigger_type: str | None
    version: int | None
    has_unpublished_changes: bool
    revision: int
    execution_id: str | None
    updated_at: str
    draft: dict[str, Any]
    saved_by: Actor
    problems: list[Problem]


class WorkflowActivity(TypedDict):
    workflow: str
    inside: int
    stuck: int


class WorkflowSummary(TypedDict):
    key: str
    name: str
    enabled: bool
    trigger_type: str | None
    version: int | None
    has_unpublished_changes: bool
    revision: int
    execution_id: str | None
    updated_at: str


class WorkflowTemplate(TypedDict):
    id: str
    title: str
    description: str
    category: Literal["conversation", "campaign"]
    needs: str
    takes_sellers: bool
    document: dict[str, Any]
    companions: dict[str, dict[str, Any]]


class WorkflowTotals(TypedDict):
    workflow: str
    name: str | None
    in_progress: int
    stuck: int


class WorkflowVersion(TypedDict):
    version: int
    published_by: Actor
    published_at: str
    document: dict[str, Any]


class RumboRecordsSubscriptionRoutesSentTest(TypedDict):
    delivery_id: str
    would_fire: bool
    reason: str | None


class RumboTemplatesPreviewRoutesSentTest(TypedDict):
    delivery_id: str


class ActionDefinition(TypedDict):
    action_type: str
    ui_category: Literal["communication", "flow", "time", "crm", "data"]
    label: str
    description: str
    config_schema: dict[str, Any]
    input_requirements: list[str]
    output_schema: dict[str, str]
    supports_response_policy: bool
    response_policy_default: bool
    is_terminal: bool
    on_error: Literal["pause", "continue"]
    run_policy: RunPolicy


class Assumption(TypedDict):
    reply: NotRequired[str | None]
    event: NotRequired[GivenEvent | None]
    decision: NotRequired[Decision | None]
    response: NotRequired[Any]
    step: str
    action: NotRequired[int | None]
    percent: NotRequired[float]
    after: NotRequired[Period | None]


class Billing(TypedDict):
    plan_key: str | None
    plan: Plan | None
    usage: list[Usage]
    subscription: Subscription | None
    for_sale: dict[str, Plan]


class Broadcast(TypedDict):
    id: str
    name: str
    channel: Literal["email", "push", "sms"]
    status: Literal["draft", "scheduled", "running", "paused", "completed", "cancelled", "failed"]
    send_at: str | None
    in_each_zone: bool
    starts_at: str | None
    execution_id: str | None
    people: int
    error: str | None
    created_at: str
    audience: dict[str, Any]
    message: dict[str, Any]
    data: dict[str, Any]
    deliveries: dict[str, int]
    clicked: int
    unsubscribed: int
    warnings: list[Fault]


class BroadcastCheck(TypedDict):
    starts_at: str
    warnings: list[Fault]


class Change(TypedDict):
    subject: Literal["settings", "trigger", "action"]
    kind: Literal["added", "removed", "changed", "rerouted"]
    step: NotRequired[str | None]
    action: NotRequired[int | None]
    action_type: NotRequired[str | None]
    fields: NotRequired[list[FieldChange]]


class Changes(TypedDict):
    since: int | None
    changes: list[Change]


class Chat(TypedDict):
    id: str
    subscriber: str
    name: str | None
    address: str
    channel: str
    simulated: bool
    assignee: Seller | None
    taken_by: dict[str, Any] | None
    unread: int
    last_kind: str
    last_text: str
    last_at: str
    can_reply: bool


class ChatComponent(TypedDict):
    type: Literal["header", "body", "button"]
    sub_type: NotRequired[Literal["quick_reply", "url"] | None]
    index: NotRequired[int | None]
    parameters: NotRequired[list[ChatParameter]]


class ChatMessage(TypedDict):
    id: str
    direction: Literal["in", "out"]
    kind: str
    text: str
    header: str | None
    footer: str | None
    buttons: list[ChatButton]
    template: SentTemplate | None
    has_media: bool
    author: str | None
    run_id: str | None
    status: (
        Literal["pending", "failed", "dead", "skipped", "sent", "delivered", "read", "bounced"]
        | None
    )
    reason: str | None
    created_at: str


class ChatTemplate(TypedDict):
    template_name: str
    language_code: str
    components: NotRequired[list[ChatComponent]]


class Consent(TypedDict):
    opt_outs: list[OptOut]
    suppressions: list[SuppressedAddress]
    changes: list[ConsentChange]


class CrmStanding(TypedDict):
    subscriber: str
    name: str | None
    phone: str | None
    is_lead: bool
    group: str | None
    seller: Seller | None
    seller_is_own: bool


class DecisionRule(TypedDict):
    key: str
    name: str
    enabled: bool
    object: str | None
    events: list[str]
    conditions: list[Any]
    warnings: list[Fault]
    updates: Literal["all", "relevant"]
    task: dict[str, Any]
    callback: dict[str, Any] | None


class DeliveryDetail(TypedDict):
    id: str
    channel: str
    connector: str | None
    captured: bool
    subscriber: str | None
    address: str | None
    workflow: str | None
    execution_id: str | None
    run_id: str | None
    status: Literal["pending", "failed", "dead", "skipped", "sent", "delivered", "read", "bounced"]
    attempts: int
    reason: str | None
    next_attempt_at: str | None
    may_have_repeated: bool
    response_code: int | None
    response: str | None
    created_at: str
    finished_at: str | None
    preview: str | None
    message: dict[str, Any] | None
    template: TemplateUsed | None


class DeliveryTotals(TypedDict):
    since: str
    days: dict[str, Outcomes]
    channels: dict[str, Outcomes]


class Execution(TypedDict):
    id: str
    workflow: str
    version: int
    kind: Literal["manual", "scheduled", "triggered"]
    status: Literal["running", "paused", "completed", "cancelled"]
    audience: dict[str, Any] | None
    runs: dict[
        Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ],
        int,
    ]
    refused: int
    created_at: str
    steps: dict[str, StepCounts]


class Group(TypedDict):
    key: str
    name: str
    seller: Seller | None


class ImportPreview(TypedDict):
    fields: list[str]
    rows: list[SampleRow]
    problem: str | None


class MessageBatch(TypedDict):
    channel: NotRequired[Literal["email", "push", "sms"]]
    message: NotRequired[dict[str, Any]]
    recipients: list[Recipient]


class Move(TypedDict):
    move: int
    stay: int
    wake: int
    id: str
    status: Literal["running", "completed", "failed"]
    error: str | None
    preview: bool
    to_version: int
    steps: dict[str, StepMove]


class NamedPlan(TypedDict):
    key: str
    plan: Plan


class NewTask(TypedDict):
    assigned_role: NotRequired[str | None]
    assigned_member: NotRequired[str | None]
    options: NotRequired[list[Option]]
    require_comment: NotRequired[bool]
    priority: NotRequired[Literal[0, 1, 2]]
    due_in_minutes: NotRequired[float | None]
    escalate_after_minutes: NotRequired[float | None]
    escalate_to_role: NotRequired[str | None]
    escalate_to_member: NotRequired[str | None]
    notify: NotRequired[list[Literal["email", "whatsapp"]] | None]
    title: str
    description: NotRequired[str | None]
    object: NotRequired[str | None]
    record_id: NotRequired[str | None]
    due_at: NotRequired[str | None]
    on_resolve_workflow: NotRequired[str | None]
    callback_url: NotRequired[str | None]
    callback_secret: NotRequired[str | None]
    correlation_id: NotRequired[str | None]


class PageActionDefinition(TypedDict):
    items: list[ActionDefinition]
    next: str | None


class PageChatMessage(TypedDict):
    items: list[ChatMessage]
    next: str | None


class PageChat(TypedDict):
    items: list[Chat]
    next: str | None


class PageCrmStanding(TypedDict):
    items: list[CrmStanding]
    next: str | None


class PageDecisionRule(TypedDict):
    items: list[DecisionRule]
    next: str | None


class PageGroup(TypedDict):
    items: list[Group]
    next: str | None


class PageNamedPlan(TypedDict):
    items: list[NamedPlan]
    next: str | None


class PagePermission(TypedDict):
    items: list[Permission]
    next: str | None


class PageRecordedEvent(TypedDict):
    items: list[RecordedEvent]
    next: str | None


class PageRefusedEntry(TypedDict):
    items: list[RefusedEntry]
    next: str | None


class PageRefusedRow(TypedDict):
    items: list[RefusedRow]
    next: str | None


class PageRegisteredDevice(TypedDict):
    items: list[RegisteredDevice]
    next: str | None


class PageRole(TypedDict):
    items: list[RoleModel]
    next: str | None


class PageRunSummary(TypedDict):
    items: list[RunSummary]
    next: str | None


class PageSavedSegment(TypedDict):
    items: list[SavedSegment]
    next: str | None


class PageSitePage(TypedDict):
    items: list[SitePage]
    next: str | None


class PageSubscriber(TypedDict):
    items: list[SubscriberModel]
    next: str | None


class PageSuppressedAddress(TypedDict):
    items: list[SuppressedAddress]
    next: str | None


class PageTaskSummary(TypedDict):
    items: list[TaskSummary]
    next: str | None


class PageTemplateSummary(TypedDict):
    items: list[TemplateSummary]
    next: str | None


class PageTemplateVersionSummary(TypedDict):
    items: list[TemplateVersionSummary]
    next: str | None


class PageTopic(TypedDict):
    items: list[Topic]
    next: str | None


class PageTriggerDefinition(TypedDict):
    items: list[TriggerDefinition]
    next: str | None


class PageTriggerPreset(TypedDict):
    items: list[TriggerPreset]
    next: str | None


class PageVariable(TypedDict):
    items: list[Variable]
    next: str | None


class PageVersionSummary(TypedDict):
    items: list[VersionSummary]
    next: str | None


class PageWebhookSubscription(TypedDict):
    items: list[WebhookSubscription]
    next: str | None


class PageWhatsAppTemplate(TypedDict):
    items: list[WhatsAppTemplate]
    next: str | None


class PageWorkflowActivity(TypedDict):
    items: list[WorkflowActivity]
    next: str | None


class PageWorkflowSummary(TypedDict):
    items: list[WorkflowSummary]
    next: str | None


class PageWorkflowTemplate(TypedDict):
    items: list[WorkflowTemplate]
    next: str | None


class PageWorkflowTotals(TypedDict):
    items: list[WorkflowTotals]
    next: str | None


class PageWorkflow(TypedDict):
    items: list[Workflow]
    next: str | None


class PastAssignment(TypedDict):
    id: str
    level: Literal["group", "lead", "contact"]
    subscriber: str | None
    group: str | None
    seller: Seller | None
    previous_seller: Seller | None
    actor: dict[str, Any]
    run_id: str | None
    created_at: str


class PersonalData(TypedDict):
    subscriber: SubscriberModel
    held: dict[str, list[dict[str, Any]]]


class Platform(TypedDict):
    name: NotRequired[str]
    tagline: NotRequired[str]
    open_sign_up: NotRequired[bool]
    status_feeds: NotRequired[list[StatusFeed]]


class ProjectSettings(TypedDict):
    max_delay_days: NotRequired[int]
    retention_days: NotRequired[int]
    whatsapp_task_template: NotRequired[TaskTemplate | None]
    country: NotRequired[str | None]
    quiet_hours: NotRequired[QuietHours | None]
    frequency_caps: NotRequired[list[FrequencyCap]]
    email_tracking: NotRequired[bool]
    language: NotRequired[Literal["en", "es"]]


class Rehearsal(TypedDict):
    id: str
    workflow: str
    version: int | None
    document: dict[str, Any]
    status: Literal["running", "completed", "failed"]
    error: str | None
    progress: float
    people: int
    refused: dict[str, int]
    steps: dict[str, int]
    step_counts: dict[str, StepCounts]
    runs: dict[
        Literal[
            "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
        ],
        int,
    ]
    messages: list[DayOfMessages]
    setbacks: list[Setback]
    samples: list[SampleMessage]
    assumable: list[OpenQuestion]
    created_at: str


class RehearsalPlan(TypedDict):
    audience: NotRequired[Audience | None]
    data: NotRequired[dict[str, Any]]
    version: NotRequired[int | None]
    assumptions: NotRequired[list[Assumption]]
    as_new: NotRequired[bool]
    days: NotRequired[int]


class Report(TypedDict):
    goal: str | None
    totals: Measures
    days: list[ReportDay]
    splits: list[SplitResult]


class RuleTrial(TypedDict):
    would_open: bool
    reason: str | None
    events: list[str]
    task: TaskPreview | None


class RunDetail(TypedDict):
    id: str
    execution_id: str
    workflow: str
    version: int
    subscriber: str | None
    subscriber_name: str | None
    status: Literal[
        "running", "waiting", "waiting_for_reply", "paused_error", "completed", "cancelled"
    ]
    paused: bool
    step: str
    action: int
    wake_at: str | None
    context: dict[str, Any]
    error: str | None
    created_at: str
    ended_at: str | None
    trail: list[TrailEntry]


class ScheduleQuestion(TypedDict):
    trigger: TriggerEntry


class SegmentPreview(TypedDict):
    count: int
    total: int
    sample: list[SubscriberModel]


class Session(TypedDict):
    member: SessionMember
    project: SessionProject
    projects: list[SessionProject]
    permissions: list[str]
    csrf_token: str
    has_password: bool


class SimulatedChat(TypedDict):
    chat: Chat | None


class TaskDetail(TypedDict):
    id: str
    status: Literal["pending", "applying", "resolved", "cancelled", "expired"]
    title: str
    description: str | None
    object: str | None
    record_id: str | None
    record_changes: dict[str, ChangedValue] | None
    assigned_role: str | None
    assigned_member: str | None
    priority: int
    options: list[TaskOption]
    require_comment: bool
    due_at: str | None
    overdue: bool
    escalate_after_minutes: float | None
    escalate_to_role: str | None
    escalate_to_member: str | None
    escalated_at: str | None
    on_resolve_workflow: str | None
    callback_connector: str | None
    callback_url: str | None
    correlation_id: str | None
    source: str | None
    run_id: str | None
    outcome: str | None
    comment: str | None
    decided_by: str | None
    decided_by_name: str | None
    apply_at: str | None
    undo_seconds: float | None
    can_decide: bool
    can_undo: bool
    created_at: str
    closed_at: str | None
    log: list[LogEntry]
    warnings: list[Fault]


class TemplateDocument(TypedDict):
    subject: NotRequired[str | None]
    html: NotRequired[str | None]
    mjml: NotRequired[str | None]
    text: NotRequired[str | None]
    name: NotRequired[str | None]
    is_layout: NotRequired[bool]
    layout: NotRequired[str | None]
    inline_css: NotRequired[bool]
    locales: NotRequired[dict[str, Variant]]


class TestSend(TypedDict):
    document: TemplateDocument
    subscriber: NotRequired[str | None]
    locale: NotRequired[str | None]
    context: NotRequired[dict[str, Any]]
    to: str
    connector: NotRequired[str | None]


class Import(TypedDict):
    id: str
    file_name: str
    status: Literal["draft", "running", "completed", "failed"]
    error: str | None
    total: int
    created: int
    updated: int
    refused: int
    opted_out: int
    created_at: str
    columns: list[str]
    options: ImportOptions
    warnings: list[str]
    errors: list[RefusedRow]
    preview: ImportPreview | None


class PagePastAssignment(TypedDict):
    items: list[PastAssignment]
    next: str | None


class PreviewRequest(TypedDict):
    document: TemplateDocument
    subscriber: NotRequired[str | None]
    locale: NotRequired[str | None]
    context: NotRequired[dict[str, Any]]


class ProjectInfo(TypedDict):
    id: str
    name: str
    timezone: str | None
    is_test: bool
    settings: ProjectSettings


class AllOf(TypedDict):
    all: list[Predicate | AnyOf | AllOf]


class AnyOf(TypedDict):
    any: list[Predicate | AnyOf | AllOf]


Rule: TypeAlias = list[Predicate | AnyOf | AllOf]


class SegmentDefinition(TypedDict):
    conditions: Rule
    name: str


class SegmentDraft(TypedDict):
    conditions: Rule
