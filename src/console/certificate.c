#include "console/certificate.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* 2020 to the end of 2037: the clock may be anything, and a new one alarms every browser again. */
#define VALID_FROM 1577836800
#define VALID_UNTIL 2145916799

/* Each step's result is negative if it failed. */
static int describe(gnutls_x509_crt_t certificate)
{
    g_autofree char *name = g_strconcat(g_get_host_name(), ".local", NULL);
    static const uint8_t loopback[] = {127, 0, 0, 1};
    uint8_t serial[16];
    int result = gnutls_rnd(GNUTLS_RND_NONCE, serial, sizeof serial);
    serial[0] = 1;
    result |= gnutls_x509_crt_set_version(certificate, 3);
    result |= gnutls_x509_crt_set_serial(certificate, serial, sizeof serial);
    result |= gnutls_x509_crt_set_activation_time(certificate, VALID_FROM);
    result |= gnutls_x509_crt_set_expiration_time(certificate, VALID_UNTIL);
    result |= gnutls_x509_crt_set_dn(certificate, "CN=Diorama console", NULL);
    result |= gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_DNSNAME, name,
                                                   strlen(name), GNUTLS_FSAN_APPEND);
    result |= gnutls_x509_crt_set_subject_alt_name(certificate, GNUTLS_SAN_IPADDRESS, loopback,
                                                   sizeof loopback, GNUTLS_FSAN_APPEND);
    result |= gnutls_x509_crt_set_basic_constraints(certificate, false, -1);
    result |= gnutls_x509_crt_set_key_usage(certificate, GNUTLS_KEY_DIGITAL_SIGNATURE);
    return result | gnutls_x509_crt_set_key_purpose_oid(certificate, GNUTLS_KP_TLS_WWW_SERVER, 0);
}

/* NULL if it fails. */
static char *new_pem(void)
{
    gnutls_x509_privkey_t key = NULL;
    gnutls_x509_crt_t certificate = NULL;
    gnutls_datum_t key_pem = {0}, certificate_pem = {0};
    const bool made =
        gnutls_x509_privkey_init(&key) >= 0 && gnutls_x509_crt_init(&certificate) >= 0 &&
        gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA,
                                     GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0) >= 0 &&
        gnutls_x509_crt_set_key(certificate, key) >= 0 && describe(certificate) >= 0 &&
        gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0) >= 0 &&
        gnutls_x509_privkey_export2_pkcs8(key, GNUTLS_X509_FMT_PEM, NULL, GNUTLS_PKCS_PLAIN,
                                          &key_pem) >= 0 &&
        gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &certificate_pem) >= 0;
    char *pem = made ? g_strconcat((char *)key_pem.data, certificate_pem.data, NULL) : NULL;
    gnutls_free(key_pem.data);
    gnutls_free(certificate_pem.data);
    gnutls_x509_crt_deinit(certificate);
    gnutls_x509_privkey_deinit(key);
    return pem;
}

static bool write_new(const char *path, GError **error)
{
    g_autofree char *pem = new_pem();
    if (!pem)
        return error_set(error, "cannot make a certificate");
    return g_file_set_contents_full(
        path, pem, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

GTlsCertificate *certificate_load(const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, "console.pem", NULL);
    GTlsCertificate *certificate = g_file_test(path, G_FILE_TEST_EXISTS) || write_new(path, error)
                                       ? g_tls_certificate_new_from_file(path, error)
                                       : NULL;
    g_prefix_error(error, "%s: ", path);
    return certificate;
}
