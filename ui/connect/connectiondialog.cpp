#include "ui/connect/connectiondialog.h"

#include "core/store/connections.h"
#include "core/store/keychain.h"

#include <QFileDialog>
#include <QStackedWidget>

namespace kc::ui {
namespace {

QWidget* formPage(std::initializer_list<std::pair<QString, QObject*>> rows, const QString& hint = {})
{
    auto* form = new QFormLayout;
    form->setSpacing(Gap - 3);
    form->setHorizontalSpacing(14);
    for (const auto& [name, field] : rows) {
        QLabel* label = makeLabel(name, "muted");
        label->setFixedWidth(label->fontMetrics().horizontalAdvance(u'0') * 14);
        auto* layout = qobject_cast<QLayout*>(field);
        QWidget* widget = layout ? layout->itemAt(0)->widget() : qobject_cast<QWidget*>(field);
        widget->setAccessibleName(name);
        label->setContentsMargins(0, name.isEmpty() ? 0 : 4, 0, 0);
        if (layout)
            form->addRow(label, layout);
        else
            form->addRow(label, widget);
    }
    if (!hint.isEmpty())
        form->addRow(makeLabel(), makeParagraph(hint, "muted"));
    return makeCard(form);
}

} // namespace

ConnectionDialog::ConnectionDialog(Profile profile, const Secrets& typed, QWidget* parent)
    : QDialog(parent)
    , m_profile(std::move(profile))
    , m_secrets(typed)
{
    setWindowTitle(m_profile.id.isEmpty() ? tr("New saved connection") : tr("Edit connection"));
    setAttribute(Qt::WA_DeleteOnClose);
    if (Result<Endpoint> endpoint = parseUrl(m_profile.url)) {
        m_user->setText(QString::fromStdString(std::exchange(endpoint->user, {})));
        m_profile.url = endpoint->url();
    }
    auto* tabs = new QTabBar;
    tabs->setObjectName("connectionPages");
    tabs->setProperty("role", "views");
    tabs->setDrawBase(false);
    auto* pages = new QStackedWidget;
    for (const auto& [title, page] : {std::pair(tr("Server"), serverPage()),
                                      {tr("TLS"), tlsPage()},
                                      {tr("SSH and address map"), sshPage()},
                                      {tr("Sentinel"), sentinelPage()}}) {
        tabs->addTab(title);
        pages->addWidget(page);
    }
    QPushButton* testButton = makeButton(tr("Test"), "testConnection");
    QPushButton* cancel = makeButton(tr("Cancel"), "cancelConnection");
    m_save->setDefault(true);

    QVBoxLayout* layout = column({pages});
    layout->insertLayout(0, row({tabs, nullptr}));
    layout->addWidget(m_access, 1);
    layout->addLayout(row({testButton, nullptr, cancel, m_save}));
    layout->setContentsMargins(16, 8, 16, 16);
    setLayout(layout);
    resize(fontMetrics().horizontalAdvance(u'0') * 96, fontMetrics().height() * 42);
    findChild<QLineEdit*>("profileName")->setFocus();

    connect(tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(testButton, &QPushButton::clicked, this, &ConnectionDialog::test);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_save, &QPushButton::clicked, this, &ConnectionDialog::accept);
    connect(&m_connector, &Connector::failed, m_access, &AccessView::showProblem);
}

QWidget* ConnectionDialog::serverPage()
{
    auto* color = new Choice;
    color->setObjectName("profileColor");
    color->setAccessibleName(tr("Colour"));
    for (const auto& [name, code] : {std::pair(tr("No colour"), ""),
                                     {tr("Red"), "#d9453d"},
                                     {tr("Orange"), "#e08a1e"},
                                     {tr("Green"), "#2f9e63"},
                                     {tr("Blue"), "#3b7dd8"},
                                     {tr("Purple"), "#9463c9"}})
        color->addItem(colorDot(code), name, code);
    color->setCurrentIndex(std::max(0, color->findData(m_profile.color)));
    connect(color, &QComboBox::activated, this, [this, color] { m_profile.color = color->currentData().toString(); });
    m_user->setObjectName("profileUser");
    m_user->setPlaceholderText(tr("default"));
    return formPage(
        {{tr("Name"), row({textField("profileName", &Profile::name, tr("Production cache")), color})},
         {tr("Address"),
          textField("profileUrl", &Profile::url, tr("host:6379, rediss://host for TLS, or any node of a cluster"))},
         {tr("User"), m_user},
         {tr("Password"), secretField("profilePassword", Secret::Password, &Profile::hasPassword)},
         {tr("Or from a file"),
          fileField("profilePasswordFile", &Profile::passwordFile, tr("for cron; only its owner may read it"))},
         {{}, flagField("profileWritable", &Profile::writable, tr("Allow writing"))},
         {{}, flagField("profilePrimaryOnly", &Profile::primaryOnly, tr("Leave replicas alone: use primaries only"))},
         {{}, flagField("profileGb18030", &Profile::showsGb18030, tr("Show key names as GB18030"))}});
}

QWidget* ConnectionDialog::tlsPage()
{
    return formPage({{tr("CA certificate"), fileField("profileCa", &Profile::caFile, tr("the system's authorities"))},
                     {tr("Client certificate"), fileField("profileCertificate", &Profile::certificateFile, tr("none"))},
                     {tr("Private key"), fileField("profileKey", &Profile::keyFile, tr("in the certificate's file"))},
                     {tr("Server name"), textField("profileServerName", &Profile::serverName, tr("the host"))},
                     {{},
                      flagField("profileInsecure", &Profile::insecure,
                                tr("Do not verify the server: anyone on the way could read the password"))}},
                    tr("TLS is used when the address starts with rediss://."));
}

QWidget* ConnectionDialog::sshPage()
{
    auto* map = new QPlainTextEdit(m_profile.addressMap);
    map->setObjectName("profileAddressMap");
    map->setProperty("role", "field");
    map->setTabChangesFocus(true);
    map->setPlaceholderText(QStringLiteral("10.0.0.5:6379=gateway:7001"));
    map->setFixedHeight(6 * fontMetrics().height());
    connect(map, &QPlainTextEdit::textChanged, this, [this, map] { m_profile.addressMap = map->toPlainText(); });
    return formPage(
        {{tr("SSH host"), textField("profileSsh", &Profile::sshHost, tr("user@bastion:22, or an alias"))},
         {tr("SSH config"), fileField("profileSshConfig", &Profile::sshConfigFile, QStringLiteral("~/.ssh/config"))},
         {tr("Address map"), map}},
        tr("SSH reaches every node, with your own config, agent and known hosts. Without it, a map says "
           "where to find nodes that announce private addresses, one to a line."));
}

QWidget* ConnectionDialog::sentinelPage()
{
    return formPage(
        {{tr("Sentinel user"), textField("profileSentinelUser", &Profile::sentinelUser, tr("default"))},
         {tr("Password"),
          secretField("profileSentinelPassword", Secret::SentinelPassword, &Profile::hasSentinelPassword)},
         {tr("Or from a file"),
          fileField("profileSentinelPasswordFile", &Profile::sentinelPasswordFile,
                    tr("for cron; only its owner may read it"))}},
        tr("Write the address as redis+sentinel://host1,host2:26379/NAME. These are the Sentinels' own credentials; "
           "those under Server are for the primary and its replicas."));
}

QLineEdit* ConnectionDialog::textField(const char* objectName, QString Profile::* member, const QString& hint)
{
    auto* field = new QLineEdit(m_profile.*member);
    field->setObjectName(objectName);
    field->setPlaceholderText(hint);
    connect(field, &QLineEdit::textChanged, this, [this, member](const QString& text) { m_profile.*member = text; });
    return field;
}

QLayout* ConnectionDialog::fileField(const char* objectName, QString Profile::* member, const QString& hint)
{
    QLineEdit* field = textField(objectName, member, hint);
    QPushButton* browse = makeButton(tr("Choose…"), "browse");
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this, field] {
        auto* dialog = new QFileDialog(this, field->accessibleName(), field->text());
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::ExistingFile);
        connect(dialog, &QFileDialog::fileSelected, field, &QLineEdit::setText);
        dialog->open();
    });
    return row({field, browse});
}

QCheckBox* ConnectionDialog::flagField(const char* objectName, bool Profile::* member, const QString& text)
{
    auto* box = new QCheckBox(text);
    box->setObjectName(objectName);
    box->setChecked(m_profile.*member);
    connect(box, &QCheckBox::toggled, this, [this, member](bool checked) { m_profile.*member = checked; });
    return box;
}

// A stored password is never shown. Typing replaces it, and typing and then clearing the field removes it.
QLineEdit* ConnectionDialog::secretField(const char* objectName, Secret secret, bool Profile::* isStored)
{
    auto* field = new QLineEdit(m_secrets.contains(secret) ? QString::fromStdString(m_secrets[secret]) : QString());
    field->setObjectName(objectName);
    field->setEchoMode(QLineEdit::Password);
    const QString none = tr("none; one typed here goes to the system's keychain");
    field->setPlaceholderText(m_profile.*isStored ? tr("unchanged") : none);
    connect(field, &QLineEdit::textChanged, this, [=, this](const QString& text) {
        m_profile.*isStored = false;
        field->setPlaceholderText(none);
        m_secrets.erase(secret);
        if (!text.isEmpty())
            m_secrets[secret] = text.toStdString();
    });
    return field;
}

Result<Profile> ConnectionDialog::typedProfile(Secrets& secrets) const
{
    KC_LET(endpoint, parseUrl(m_profile.url));
    if (const QString user = m_user->text().trimmed(); !user.isEmpty())
        endpoint.user = user.toStdString();
    secrets = m_secrets;
    if (!endpoint.password.empty())
        secrets.try_emplace(Secret::Password, endpoint.password);
    Profile profile = m_profile;
    profile.url = endpoint.url();
    profile.hasPassword = profile.hasPassword || secrets.contains(Secret::Password);
    profile.hasSentinelPassword = profile.hasSentinelPassword || secrets.contains(Secret::SentinelPassword);
    return profile;
}

void ConnectionDialog::test()
{
    Secrets secrets;
    const Result<Profile> profile = typedProfile(secrets);
    if (!profile) {
        m_access->showProblem(profile.error().message);
        return;
    }
    m_access->showMessage(tr("Testing…"));
    m_connector.start(*profile, secrets, [this](const Endpoint& endpoint, JobControl& control) {
        return checkAccess(endpoint, control).transform([this](const AccessReport& report) {
            return std::function<void()>([this, report] { m_access->showReport(report); });
        });
    });
}

void ConnectionDialog::accept()
{
    Secrets secrets;
    Result<Profile> profile = typedProfile(secrets);
    if (const Status stored = profile ? connections::save(*profile) : fail(profile.error()); !stored) {
        m_access->showProblem(stored.error().message);
        return;
    }
    m_save->setEnabled(false);
    Profile dropped = m_original;
    dropped.hasPassword = dropped.hasPassword && !profile->hasPassword;
    dropped.hasSentinelPassword = dropped.hasSentinelPassword && !profile->hasSentinelPassword;
    keychain::forget(dropped, this, [] {});
    keychain::write(*profile, secrets, this, [this, profile = *profile](bool isStored) {
        emit saved(profile, isStored ? QString() : tr("No keychain took the password, so it will be asked for."));
        QDialog::accept();
    });
}

} // namespace kc::ui
