package io.redohub.simulator.workload;

import io.redohub.simulator.Session;
import io.redohub.simulator.SimulatedOracle;
import io.redohub.simulator.Table;
import io.redohub.simulator.TableRow;
import io.redohub.simulator.schema.Column;
import io.redohub.simulator.schema.TableDefinition;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Transfers between BANK.ACCOUNTS, each recorded in BANK.TRANSFERS. From the one transaction that populates the bank
 * on, the balances of every committed state add up to {@link #totalBalance}. Accounts are opened and closed, work is
 * rolled back in part and in whole, and one slow session keeps a transaction open across logs.
 */
public final class BankWorkload implements Workload {
    private static final BigDecimal OPENING_BALANCE = new BigDecimal("1000.00");
    private static final List<String> NAMES =
            List.of("Amara", "Björn", "Chloé", "Dmitri", "Eve", "Farid", "Grace", "Iñigo");
    private static final List<String> PURPOSES = List.of("rent", "salary", "invoice", "groceries", "refund", "savings");
    private static final int LOGS_OF_SLOW_TRANSACTION = 2;

    private final SimulatedOracle db;
    private final SplittableRandom random;
    private final int initialAccounts;
    private final Table accounts;
    private final Table transfers;
    private final Interleaving tellers;
    private final Session slowSession;
    private List<TableRow> slowAccounts = List.of();
    private int slowSinceLog;
    private long lastAccountId;
    private long lastTransferId;

    public BankWorkload(SimulatedOracle db, int initialAccounts) {
        this(db, initialAccounts, true);
    }

    private BankWorkload(SimulatedOracle db, int initialAccounts, boolean keepsTransfers) {
        this.db = db;
        this.random = db.newRandom();
        this.initialAccounts = initialAccounts;
        this.accounts = db.create(TableDefinition.table(
                        "BANK",
                        "ACCOUNTS",
                        Column.number("ID", 12, 0),
                        Column.varchar2("HOLDER", 60).notNull(),
                        Column.number("BALANCE", 16, 2).notNull(),
                        Column.date("OPENED").notNull(),
                        Column.timestamp("LAST_MOVEMENT", 6))
                .primaryKey("ID"));
        TableDefinition ledger = TableDefinition.table(
                        "BANK",
                        "TRANSFERS",
                        Column.number("ID", 18, 0),
                        Column.number("FROM_ACCOUNT", 12, 0).notNull(),
                        Column.number("TO_ACCOUNT", 12, 0).notNull(),
                        Column.number("AMOUNT", 16, 2).notNull(),
                        Column.timestamp("MADE_AT", 6).notNull(),
                        Column.varchar2("PURPOSE", 100))
                .primaryKey("ID")
                .indexed("FROM_ACCOUNT");
        this.transfers = db.create(keepsTransfers ? ledger : ledger.withoutKeepingRows());
        this.tellers = new Interleaving(db, this::plan);
        this.slowSession = db.session();
    }

    /** A bank that can run for ever in bounded memory, and so does not know the rows of BANK.TRANSFERS. */
    public static BankWorkload forgettingTransfers(SimulatedOracle db, int initialAccounts) {
        return new BankWorkload(db, initialAccounts, false);
    }

    public Table accounts() {
        return accounts;
    }

    public Table transfers() {
        return transfers;
    }

    public BigDecimal totalBalance() {
        return OPENING_BALANCE.multiply(BigDecimal.valueOf(initialAccounts));
    }

    @Override
    public void populate() {
        Session session = db.session();
        for (int i = 0; i < initialAccounts; i++) {
            open(session, OPENING_BALANCE);
        }
        session.commit();
    }

    @Override
    public void step() {
        if (random.nextInt(40) == 0) {
            advanceSlowTransaction();
        }
        tellers.runUntilOneEnds();
    }

    @Override
    public void finish() {
        tellers.runUntilAllEnd();
        commitSlowTransaction();
    }

    private void plan(Script script) {
        Session session = script.session();
        int kind = random.nextInt(100);
        if (kind < 2) {
            script.then(() -> open(session, BigDecimal.ZERO));
        } else if (kind < 4) {
            script.then(() -> close(session));
        } else {
            planTransfer(script);
        }
        if (random.nextInt(30) == 0) {
            script.thenUndone(() -> planTransfer(script));
        }
        if (random.nextInt(40) == 0) {
            script.then(session::rollback);
        } else {
            script.thenCommit();
        }
    }

    /** The payee is chosen only when it is credited. The payer is ours by then, so there always is one. */
    private void planTransfer(Script script) {
        Session session = script.session();
        BigDecimal amount = randomAmount();
        List<TableRow> payers = new ArrayList<>(1);
        script.then(() -> {
            payers.addAll(session.pickRows(accounts, 1, random));
            payers.forEach(payer -> add(session, payer, amount.negate()));
        });
        script.then(() -> payers.forEach(payer ->
                credit(session, payer, session.pickRows(accounts, 1, random).get(0), amount)));
    }

    private void advanceSlowTransaction() {
        if (db.logSequence() >= slowSinceLog + LOGS_OF_SLOW_TRANSACTION) {
            commitSlowTransaction();
        }
        if (slowAccounts.isEmpty()) {
            slowAccounts = slowSession.pickRows(accounts, 2, random);
            slowSinceLog = db.logSequence();
        }
        if (!slowAccounts.isEmpty()) {
            BigDecimal amount = randomAmount();
            add(slowSession, slowAccounts.get(0), amount.negate());
            credit(slowSession, slowAccounts.get(0), slowAccounts.get(slowAccounts.size() - 1), amount);
        }
    }

    private void commitSlowTransaction() {
        if (!slowAccounts.isEmpty()) {
            slowSession.commit();
            slowAccounts = List.of();
        }
    }

    private void open(Session session, BigDecimal balance) {
        long id = ++lastAccountId;
        session.insert(accounts, id, NAMES.get(random.nextInt(NAMES.size())) + " " + id, balance, db.now());
    }

    private void close(Session session) {
        List<TableRow> pair = session.pickRows(accounts, 2, random);
        if (pair.size() == 2) {
            credit(session, pair.get(0), pair.get(1), pair.get(0).values().number("BALANCE"));
            session.delete(pair.get(0));
        }
    }

    private void credit(Session session, TableRow payer, TableRow payee, BigDecimal amount) {
        add(session, payee, amount);
        String purpose = PURPOSES.get(random.nextInt(PURPOSES.size()));
        session.insert(
                transfers,
                ++lastTransferId,
                payer.values().get("ID"),
                payee.values().get("ID"),
                amount,
                db.now(),
                purpose);
    }

    private void add(Session session, TableRow account, BigDecimal amount) {
        session.update(account.set("BALANCE", account.values().number("BALANCE").add(amount))
                .set("LAST_MOVEMENT", db.now()));
    }

    private BigDecimal randomAmount() {
        return BigDecimal.valueOf(1 + random.nextInt(20_000), 2);
    }
}
