// The connection to NATS.
#include "server/cluster/bus.h"

#include "base/error.h"
#include "formats/source.h"
#include "server/net/log.h"
#include "server/net/metrics.h"

#include <stdarg.h>
#include <stdlib.h>

enum { ANSWER_WITHIN_MS = 1000, NEW_STREAM_WITHIN_MS = 4000, MOST_SERVERS = 128 };

METRIC(disconnections, COUNTER, "orrery_nats_disconnections_total",
       "Times that the connection to NATS was lost.");

nats_name nats_name_of(const char *format, ...) {
    nats_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

// The library's own words, without the place in its source that they start with.
static const char *explain(natsStatus status) {
    natsStatus latest = NATS_OK;
    const char *words = nats_GetLastError(&latest);
    if (!words || latest != status) return natsStatus_GetText(status);
    const char *place_end = words[0] == '(' ? strstr(words, "): ") : NULL;
    return place_end ? place_end + strlen("): ") : words;
}

bool bus_check(natsStatus status, jsErrCode code, orr_error *error) {
    if (status == NATS_OK) return true;
    if (status == NATS_NOT_FOUND || code == JSStreamNotFoundErr || code == JSNoMessageFoundErr)
        return orr_fail(error, ORR_NOT_FOUND, "NATS has no such %s",
                        code == JSStreamNotFoundErr ? "stream" : "message");
    if (code == JSStreamWrongLastSequenceErr)
        return orr_fail(error, ORR_CONFLICT, "another node wrote first");
    // The library gives a code of its own where nobody listens.
    if (code != 0 && code != JSClusterNotAvailErr && status != NATS_NO_RESPONDERS)
        return orr_fail(error, code == JSStreamReplicasNotSupportedErr ? ORR_UNSUPPORTED : ORR_LIMIT,
                        "NATS refuses: %s", explain(status));
    return orr_fail(error, ORR_SYSTEM_ERROR, "NATS does not answer: %s", explain(status));
}

static void on_disconnected(natsConnection *connection, void *user) {
    (void)user;
    if (natsConnection_IsClosed(connection)) return;
    metric_add(&disconnections, 0, 1);
    log_warning("the connection to NATS is lost");
}

static void on_reconnected(natsConnection *connection, void *user) {
    (void)connection, (void)user;
    log_info("the connection to NATS is back");
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *user) {
    (void)connection, (void)subscription, (void)user;
    log_warning("NATS reports a fault", LOG_TEXT("error", natsStatus_GetText(status)));
}

// Without the white space around it. Free the file's bytes afterwards.
static const char *read_secret(orr_source *file, const char *setting, orr_error *error) {
    if (!orr_read_file(file->name, &file->bytes, error) || !orr_source_decode(file, error)) {
        orr_blame_file(setting, error);
        return NULL;
    }
    char *text = orr_source_text(file);
    for (size_t size = strlen(text); size > 0 && strchr(" \t\r\n", text[size - 1]);) text[--size] = '\0';
    text += strspn(text, " \t\r\n");
    if (*text) return text;
    orr_fail(error, ORR_INVALID, "%s: %s is empty", setting, file->name);
    return NULL;
}

static bool set_login(natsOptions *options, const nats_options *given, orr_error *error) {
    orr_source file = {.name = given->creds  ? given->creds
                               : given->user ? given->password_file
                                             : given->token_file};
    if (!file.name) return true;
    const char *setting = given->creds  ? "--nats-creds"
                          : given->user ? "--nats-password-file"
                                        : "--nats-token-file";
    const char *secret = read_secret(&file, setting, error);
    // The library reads a .creds file again each time that it connects.
    if (secret && given->creds)
        natsOptions_SetUserCredentialsFromFiles(options, given->creds, NULL);
    else if (secret && given->user)
        natsOptions_SetUserInfo(options, given->user, secret);
    else if (secret)
        natsOptions_SetToken(options, secret);
    orr_buffer_free(&file.bytes);
    return secret != NULL;
}

// The library itself pays no heed to a URL's scheme.
static bool set_tls(natsOptions *options, const nats_options *given, orr_error *error) {
    if (!given->ca && !given->cert && !strstr(given->urls, "tls://")) return true;
    natsOptions_SetSecure(options, true);
    if (given->ca && natsOptions_LoadCATrustedCertificates(options, given->ca) != NATS_OK)
        return orr_fail(error, ORR_INVALID, "\"--nats-ca\" is %s, which is no file of PEM certificates",
                        given->ca);
    natsStatus status = given->cert ? natsOptions_LoadCertificatesChain(options, given->cert,
                                                                        given->key ? given->key : given->cert)
                                    : NATS_OK;
    return status == NATS_OK ||
           orr_fail(error, ORR_INVALID, "\"--nats-cert\" and \"--nats-key\": %s", explain(status));
}

static void set_servers(natsOptions *options, const char *urls) {
    nats_name list = nats_name_of("%s", urls);
    const char *servers[MOST_SERVERS];
    int count = 0;
    for (char *rest = list.text, *url; count < MOST_SERVERS && (url = strsep(&rest, ","));)
        servers[count++] = url;
    natsOptions_SetServers(options, servers, count);
}

// A server that hangs must be left well within --failover. Nothing is held back while there is no
// connection: whoever sent it knows best whether it should still go.
static void set_patience(natsOptions *options) {
    natsOptions_SetPingInterval(options, 500);
    natsOptions_SetMaxPingsOut(options, 2);
    natsOptions_SetTimeout(options, 2000);
    natsOptions_SetWriteDeadline(options, 2000);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, 100);
    natsOptions_SetReconnectJitter(options, 100, 100);
    natsOptions_SetReconnectBufSize(options, 1);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetSendAsap(options, true);
}

static bool dial(bus *self, natsOptions *options, const char *urls, orr_error *error) {
    natsStatus status = natsConnection_Connect(&self->connection, options);
    if (status == NATS_OK) return true;
    if (status == NATS_CONNECTION_AUTH_FAILED)
        return orr_fail(
            error, ORR_FORBIDDEN,
            "NATS at %s refuses the credentials; check --nats-creds, --nats-user or --nats-token-file", urls);
    if (status == NATS_SECURE_CONNECTION_WANTED)
        return orr_fail(error, ORR_INVALID, "NATS at %s does not ask for TLS, which the settings call for",
                        urls);
    if (status == NATS_SSL_ERROR)
        return orr_fail(error, ORR_INVALID, "TLS with NATS at %s failed; check --nats-ca and --nats-cert: %s",
                        urls, explain(status));
    // In TLS 1.3, a server refuses a client's certificate only after the handshake.
    if (status != NATS_NO_SERVER && status != NATS_TIMEOUT)
        return orr_fail(error, ORR_SYSTEM_ERROR,
                        "NATS at %s hung up; check the port, and --nats-cert if it asks for one: %s", urls,
                        explain(status));
    return orr_fail(error, ORR_SYSTEM_ERROR, "cannot reach NATS at %s: %s", urls, explain(status));
}

// Anything else may only mean that it is electing a leader.
static bool check_jetstream(const bus *self, const char *urls, orr_error *error) {
    jsAccountInfo *account = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetAccountInfo(&account, self->jet, NULL, &code);
    jsAccountInfo_Destroy(account);
    return (status != NATS_NO_RESPONDERS && code != JSNotEnabledErr && code != JSNotEnabledForAccountErr) ||
           orr_fail(error, ORR_UNSUPPORTED,
                    "NATS at %s has no JetStream for this account; start it with --jetstream", urls);
}

bool bus_open(bus *self, const nats_options *given, orr_error *error) {
    *self = (bus){.cluster = given->cluster};
    natsOptions *options = NULL;
    if (!bus_check(natsOptions_Create(&options), 0, error)) return false;
    natsOptions_SetName(options, "orrery");
    natsOptions_SetDisconnectedCB(options, on_disconnected, NULL);
    natsOptions_SetReconnectedCB(options, on_reconnected, NULL);
    natsOptions_SetErrorHandler(options, on_error, NULL);
    set_servers(options, given->urls);
    set_patience(options);
    bool good = set_login(options, given, error) && set_tls(options, given, error) &&
                dial(self, options, given->urls, error) &&
                bus_check(natsConnection_JetStream(&self->jet, self->connection,
                                                   &(jsOptions){.Wait = ANSWER_WITHIN_MS}),
                          0, error) &&
                check_jetstream(self, given->urls, error);
    natsOptions_Destroy(options);
    return good;
}

// Once the library has closed, none of its threads is in a callback.
void bus_close(bus *self) {
    if (!self->cluster) return;
    jsCtx_Destroy(self->jet);
    natsConnection_Destroy(self->connection);
    nats_CloseAndWait(5000);
}

uint64_t bus_store(const bus *self, natsMsg *message, orr_error *error) {
    jsPubAck *ack = NULL;
    jsErrCode code = 0;
    natsStatus status = js_PublishMsg(&ack, self->jet, message, NULL, &code);
    uint64_t seq = bus_check(status, code, error) ? ack->Sequence : 0;
    jsPubAck_Destroy(ack);
    natsMsg_Destroy(message);
    return seq;
}

bool bus_add_stream(const bus *self, jsStreamConfig *config, orr_error *error) {
    config->Storage = js_FileStorage;
    config->Discard = js_DiscardNew;
    config->AllowDirect = config->DenyDelete = true;
    jsErrCode code = 0;
    natsStatus status =
        js_AddStream(NULL, self->jet, config, &(jsOptions){.Wait = NEW_STREAM_WITHIN_MS}, &code);
    return code == JSStreamNameExistErr || bus_check(status, code, error);
}

natsMsg *message_create(const char *subject, const char *reply, orr_bytes data) {
    natsMsg *message = NULL;
    if (natsMsg_Create(&message, subject, reply, (const char *)data.data, (int)data.size) != NATS_OK)
        abort(); // no memory
    return message;
}

void message_set_number(natsMsg *message, const char *header, uint64_t number) {
    natsMsgHeader_Set(message, header, nats_name_of("%llu", (unsigned long long)number).text);
}

const char *message_header(natsMsg *message, const char *header) {
    const char *value = NULL;
    return natsMsgHeader_Get(message, header, &value) == NATS_OK ? value : NULL;
}

orr_bytes message_data(const natsMsg *message) {
    return (orr_bytes){(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
}
