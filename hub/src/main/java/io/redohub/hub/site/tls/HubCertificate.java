package io.redohub.hub.site.tls;

import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.DataFolder;
import io.redohub.proto.wire.Sha256;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * The hub's key and self-signed certificate. Agents trust it by the fingerprint in their join files, so it needs no
 * authority and no host name, and never expires.
 */
public record HubCertificate(PrivateKey key, X509Certificate certificate) {
    private static final String FILE = "hub.pem";
    private static final String KEY = "PRIVATE KEY";
    private static final String CERTIFICATE = "CERTIFICATE";

    /** How X.509 says "no expiry". */
    private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

    public static HubCertificate loadOrCreate(DataFolder folder) {
        String pem = folder.readOrCreate(FILE, () -> Maker.newPem());
        try {
            return new HubCertificate(
                    KeyFactory.getInstance("EC").generatePrivate(new PKCS8EncodedKeySpec(section(pem, KEY))),
                    (X509Certificate) CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(section(pem, CERTIFICATE))));
        } catch (GeneralSecurityException | IllegalArgumentException damaged) {
            throw new Failure(
                    "The hub's key and certificate in " + folder.path().resolve(FILE) + " are damaged.",
                    "Restore the file. Or delete it, and then give every site a new join file.",
                    damaged);
        }
    }

    private static byte[] section(String pem, String label) {
        Matcher section =
                Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END").matcher(pem);
        return section.find() ? Base64.getMimeDecoder().decode(section.group(1)) : new byte[0];
    }

    public String fingerprint() {
        try {
            return Sha256.hex(certificate.getEncoded());
        } catch (GeneralSecurityException error) {
            throw new IllegalStateException(error);
        }
    }

    @Override
    public String toString() {
        return "certificate " + fingerprint();
    }

    /** A class of its own, so that Bouncy Castle, which is slow to load, is loaded only on a hub's first start. */
    private static final class Maker {
        static String newPem() {
            try {
                KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
                generator.initialize(256);
                KeyPair keys = generator.generateKeyPair();
                X500Name name = new X500Name("CN=redohub");
                byte[] certificate = new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.ONE,
                                Date.from(Instant.EPOCH),
                                Date.from(NEVER),
                                name,
                                keys.getPublic())
                        .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
                        .getEncoded();
                return pem(KEY, keys.getPrivate().getEncoded()) + pem(CERTIFICATE, certificate);
            } catch (GeneralSecurityException | OperatorCreationException | IOException error) {
                throw new IllegalStateException(error);
            }
        }

        private static String pem(String label, byte[] content) {
            String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
            return "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n";
        }
    }
}
