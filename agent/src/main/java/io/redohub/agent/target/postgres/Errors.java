package io.redohub.agent.target.postgres;

import io.redohub.agent.batch.Rejection;
import io.redohub.proto.model.Failure;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Puts PostgreSQL's errors into words, by their SQLSTATE, leaving out the row values that some of them quote. */
final class Errors {
    static final String INSUFFICIENT_PRIVILEGE = "42501";

    /** Classes that say nothing about the data: connection, resources, shutdown, deadlock, lock, read-only and such. */
    private static final Set<String> OUTAGES = Set.of("08", "25", "28", "3D", "40", "53", "55", "57", "58", "F0", "XX");

    private static final String GOES_ON = "; the agent then goes on by itself.";

    private Errors() {}

    static String state(SQLException error) {
        return Objects.toString(error.getSQLState(), "08000");
    }

    static boolean isOutage(SQLException error) {
        return OUTAGES.contains(state(error).substring(0, 2));
    }

    /** Whether no primary answered at all. */
    static boolean isUnreachable(SQLException error) {
        return state(error).equals("08001") || error.getCause() instanceof IOException;
    }

    /** Whether a unique index or an exclusion constraint refused a row. */
    static boolean isClash(SQLException error) {
        return state(error).equals("23505") || state(error).equals("23P01");
    }

    static Failure connecting(String server, SQLException error) {
        String reason = reason(error);
        String cure = "Check that it runs, is a primary and can be reached from here";
        if (error.getCause() instanceof UnknownHostException) {
            reason = "its name is unknown";
        } else if (reason.contains("targetServerType")) {
            reason = "it is a standby, or read-only";
        } else if (state(error).startsWith("28") || reason.matches(".*(password|authentication).*")) {
            cure = "Check the user, pg_hba.conf and the password (--password-file, PGPASSWORD or ~/.pgpass)";
        } else if (state(error).equals("3D000")) {
            cure = "Create the database";
        }
        return new Failure("Cannot connect to PostgreSQL at " + server + ": " + reason + ".", cure + GOES_ON, error);
    }

    /** An error that no one row is known to have caused. {@code action} completes "Cannot ...". */
    static Failure general(String action, String server, SQLException error) {
        if (reason(error).contains("statement pooling")) {
            return new Failure(
                    "The pooler at " + server + " is in statement mode, which allows no transactions.",
                    "Put it in transaction or session mode" + GOES_ON,
                    error);
        }
        if (state(error).startsWith("08") || state(error).startsWith("57P")) {
            return new Failure(
                    "The connection to PostgreSQL at " + server + " was lost: " + reason(error) + ".",
                    "The agent connects again by itself.",
                    error);
        }
        String cause = "Cannot " + action + ": " + reason(error) + ".";
        return isOutage(error) ? new Failure(cause, cure(error), error) : new Rejection(cause, cure(error));
    }

    static String cure(SQLException error) {
        String cure = switch (state(error)) {
            case INSUFFICIENT_PRIVILEGE -> "Grant the agent's user " + missingPrivilege(reason(error));
            case "55P03" -> "End the transaction that holds the lock";
            case "53100" -> "Free some space on PostgreSQL's disk";
            case "23505", "23P01" -> "Delete or correct the site's row that is in the way";
            case "23502", "23503", "23514" -> "Change the site's table so that it accepts the source's rows";

            default -> "Mend that at the site, whose log has the details";
        };
        return cure + GOES_ON;
    }

    private static String missingPrivilege(String reason) {
        if (reason.contains("temporary")) {
            return "TEMPORARY on the database";
        }
        if (reason.contains("for database")) {
            return "CREATE on the database";
        }
        return reason.contains("for schema") ? "USAGE and CREATE on that schema" : "that privilege";
    }

    /** The server's first line. Its detail, where the values usually are, is never shown. */
    static String reason(SQLException error) {
        ServerErrorMessage server = serverMessage(error);
        String reason = Objects.toString(server == null ? error.getMessage() : server.getMessage(), "no reason given");
        if (state(error).startsWith("22")) {
            reason = "a value is not valid there (SQLSTATE " + state(error) + ")";
        } else if (state(error).startsWith("P0")) {
            reason = "a trigger or function of the site raised an error";
        }
        return reason.lines().findFirst().orElse("").replaceFirst("(\\. Check that.*|\\.)$", "");
    }

    private static @Nullable ServerErrorMessage serverMessage(SQLException error) {
        return error instanceof PSQLException detailed ? detailed.getServerErrorMessage() : null;
    }
}
