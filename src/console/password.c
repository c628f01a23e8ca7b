#include "console/password.h"

#include <crypt.h>
#include <glib.h>
#include <gnutls/gnutls.h>
#include <pthread.h>
#include <string.h>

static char *hash_with(const char *password, const char *setting)
{
    /* One at a time, since each takes 16 MB. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    /* Keyboards differ in how they spell an accented letter. */
    g_autofree char *plain = g_utf8_normalize(password, -1, G_NORMALIZE_NFKC);
    g_autofree struct crypt_data *data = g_new0(struct crypt_data, 1);
    pthread_mutex_lock(&lock);
    char *hash = g_strdup(crypt_rn(plain, setting, data, sizeof *data));
    pthread_mutex_unlock(&lock);
    return hash;
}

char *password_hash(const char *password)
{
    char setting[CRYPT_GENSALT_OUTPUT_SIZE];
    return crypt_gensalt_rn("$y$", 0, NULL, 0, setting, sizeof setting)
               ? hash_with(password, setting)
               : NULL;
}

bool password_matches(const char *password, const char *hash)
{
    g_autofree char *tried = hash ? hash_with(password, hash) : password_hash(password);
    return hash && tried && strlen(tried) == strlen(hash) &&
           gnutls_memcmp(tried, hash, strlen(hash)) == 0;
}
