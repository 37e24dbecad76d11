package dev.redlock.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** One key and its certificate, which serve as the authority, the server and the client. */
public final class SelfSignedCertificate implements AutoCloseable {
    public static final String STORE_PASSWORD = "changeit";

    private final ServerProcess scratch = new ServerProcess("certificate");
    private final KeyStore keys;

    /** The names are in keytool's form, such as {@code dns:localhost,ip:127.0.0.1}. */
    public SelfSignedCertificate(String names) throws IOException, GeneralSecurityException {
        List<String> keytool = new ArrayList<>();
        keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.addAll(List.of(("-genkeypair -alias a -keyalg EC -dname CN=test -ext san=" + names + " -keystore a.p12"
                        + " -storepass " + STORE_PASSWORD + " -J-XX:TieredStopAtLevel=1")
                .split(" ")));
        scratch.run(keytool);
        keys = KeyStore.getInstance(getKeyStoreFile().toFile(), STORE_PASSWORD.toCharArray());
        Files.writeString(
                getPemFile(),
                formatPemBlock("CERTIFICATE", keys.getCertificate("a").getEncoded())
                        + formatPemBlock(
                                "PRIVATE KEY",
                                keys.getKey("a", STORE_PASSWORD.toCharArray()).getEncoded()));
    }

    /** The certificate and the key, in one file. */
    public Path getPemFile() {
        return scratch.getDirectory().resolve("a.pem");
    }

    public Path getKeyStoreFile() {
        return scratch.getDirectory().resolve("a.p12");
    }

    /** Redis arguments for TLS on this port, and then the others. Redis asks for client certificates by default. */
    public String[] buildRedisArguments(int tlsPort, String... others) {
        List<String> arguments = new ArrayList<>(List.of("--tls-port", "" + tlsPort));
        for (String file : List.of("--tls-cert-file", "--tls-key-file", "--tls-ca-cert-file")) {
            arguments.addAll(List.of(file, getPemFile().toString()));
        }
        arguments.addAll(List.of(others));
        return arguments.toArray(String[]::new);
    }

    /** Trusts this certificate, and may also show it. */
    public SSLContext createSslContext(boolean withClientKey) throws GeneralSecurityException {
        KeyManagerFactory own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        own.init(keys, STORE_PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(withClientKey ? own.getKeyManagers() : null, trust.getTrustManagers(), null);
        return context;
    }

    @Override
    public void close() {
        scratch.close();
    }

    private static String formatPemBlock(String type, byte[] der) {
        return "-----BEGIN " + type + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END " + type
                + "-----\n";
    }
}
