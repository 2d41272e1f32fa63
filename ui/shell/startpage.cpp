#include "ui/shell/startpage.h"

#include "core/scan/readsession.h"
#include "ui/base/deliver.h"

namespace kc::ui {

StartPage::StartPage()
{
    auto* form = new QGridLayout;
    form->setHorizontalSpacing(Gap);
    form->setVerticalSpacing(4);
    const auto addField = [&](QLineEdit* field, const char* objectName, const QString& name, const QString& hint,
                              int line, int place, int span) {
        field->setObjectName(objectName);
        field->setAccessibleName(name);
        field->setPlaceholderText(hint);
        form->addWidget(makeLabel(name, "muted"), 3 * line, place, 1, span);
        form->addWidget(field, 3 * line + 1, place, 1, span);
        connect(field, &QLineEdit::returnPressed, this, &StartPage::connectAsTyped);
    };
    addField(m_address, "address", tr("Host or URL"), tr("localhost, or redis://user:password@host:6379"), 0, 0, 3);
    addField(m_port, "port", tr("Port"), QString::number(DefaultPort), 0, 3, 1);
    addField(m_user, "user", tr("User"), tr("default"), 1, 0, 2);
    addField(m_password, "password", tr("Password"), tr("none"), 1, 2, 2);
    form->setRowMinimumHeight(2, 4);
    for (int place = 0; place < form->columnCount(); ++place)
        form->setColumnStretch(place, 1);
    m_password->setEchoMode(QLineEdit::Password);
    m_problem->setObjectName("connectProblem");

    QHBoxLayout* actions = row({m_connect, m_cancel, m_activity});
    actions->setStretch(2, 1);
    QVBoxLayout* connection = column({makeHeading(tr("Connect to a server"), 1.15)});
    connection->addLayout(form);
    connection->addSpacing(2);
    connection->addLayout(actions);
    connection->addWidget(m_problem);
    QHBoxLayout* demo =
        row({makeParagraph(tr("No server at hand? The demo starts a private one, with a shop's data and traffic."),
                           "muted"),
             m_tryDemo});
    demo->setStretch(0, 1);

    auto* centre = new QWidget;
    centre->setLayout(column(
        {makeHeading(QStringLiteral("Keycleave"), 2.4),
         makeParagraph(tr("Find every big key and hot key in Redis or Valkey, without hurting the server."), "muted"),
         makeLabel(), makeCard(connection), makeCard(demo)}));
    centre->setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 68);
    QVBoxLayout* layout = column();
    layout->addStretch(2);
    layout->addLayout(row({nullptr, centre, nullptr}));
    layout->addStretch(3);
    setLayout(layout);
    setAutoFillBackground(true);
    setFocusProxy(m_address);

    connect(m_connect, &QPushButton::clicked, this, &StartPage::connectAsTyped);
    connect(m_cancel, &QPushButton::clicked, this, [this] { stop({}); });
    connect(m_tryDemo, &QPushButton::clicked, this, &StartPage::startDemo);
    connect(m_address, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_port->setEnabled(!text.contains(u'/') && text.count(u':') != 1); // or the address has its own
    });
    stop({});
}

Result<Endpoint> StartPage::typedEndpoint() const
{
    KC_LET(endpoint, parseUrl(m_address->text().trimmed().isEmpty() ? QStringLiteral("localhost") : m_address->text()));
    if (const QString port = m_port->text().trimmed(); m_port->isEnabled() && !port.isEmpty()) {
        endpoint.port = port.toUShort();
        if (endpoint.port == 0)
            return fail(Error::Kind::Invalid, tr("The port must be a number from 1 to 65535."));
    }
    if (const QString user = m_user->text().trimmed(); !user.isEmpty())
        endpoint.user = user.toStdString();
    if (!m_password->text().isEmpty())
        endpoint.password = m_password->text().toStdString();
    return endpoint;
}

void StartPage::connectTo(const QString& url)
{
    m_address->setText(withoutCredentials(url) == url ? url : QString());
    check(parseUrl(url));
}

void StartPage::connectAsTyped()
{
    if (!isBusy())
        check(typedEndpoint());
}

void StartPage::startDemo()
{
    showActivity(tr("Starting the demo's server and filling it…"));
    m_demo = std::make_unique<Demo>([this, attempt = ++m_attempt](const Result<Endpoint>& endpoint) {
        deliver(this, [this, attempt, endpoint] {
            if (attempt == m_attempt)
                check(endpoint);
        });
    });
}

void StartPage::check(const Result<Endpoint>& endpoint)
{
    if (!endpoint) {
        stop(endpoint.error().message);
        return;
    }
    showActivity(tr("Connecting to %1…").arg(endpoint->address()));
    m_job = std::make_unique<Job>([this, attempt = ++m_attempt, target = *endpoint](JobControl& control) {
        deliver(this, [this, attempt, target, server = describeServer(target, control)] {
            if (attempt != m_attempt)
                return;
            if (server)
                emit connected(target, *server);
            else
                stop(server.error().message);
        });
    });
}

void StartPage::showActivity(const QString& activity)
{
    m_activity->setFullText(activity);
    m_connect->setEnabled(activity.isEmpty());
    m_tryDemo->setEnabled(activity.isEmpty());
    m_cancel->setVisible(!activity.isEmpty());
    m_problem->hide();
}

void StartPage::stop(const QString& problem)
{
    ++m_attempt;
    m_job.reset();
    m_demo.reset();
    showActivity({});
    m_problem->setText(problem);
    m_problem->setVisible(!problem.isEmpty());
}

} // namespace kc::ui
