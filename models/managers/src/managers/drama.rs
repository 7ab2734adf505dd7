//! Carries out a director's interventions in the world, move by move.

use aem_semantics::Side;

use super::{Manager, Nudge, Reply};
use crate::drama::{Director, Points, Taste, Telling};
use crate::{Choice, End, Position, Random};

pub(super) struct Drama<'g> {
    director: Director<'g>,
    telling: Option<Telling>,
    /// The points that had happened at its last decision. It makes one at the start, and one after each.
    decided: Option<Points>,
}

impl<'g> Drama<'g> {
    pub(super) fn new(director: Director<'g>) -> Self {
        Self { director, telling: None, decided: None }
    }

    /// Makes the moves to the next plot point, and says whether the story goes on.
    fn bring_about(
        &mut self,
        points: Points,
        telling: &mut Telling,
        position: &mut Position,
        reply: &mut Reply,
    ) -> Option<()> {
        let stage = &self.director.stage;
        let (game, before) = (stage.game, stage.scene(&telling.state, telling.happened));
        loop {
            let action = stage
                .scene(&position.state, telling.happened)
                .possible()
                .iter()
                .find(|it| it.points == points)?
                .first_move;
            let choice = game.choice(position, action)?;
            game.advance(position, choice);
            reply.moves.push(choice);
            game.end(position).is_none().then_some(())?;
            let brought = stage.plot.brought(&game.task, action, &position.state, telling.happened);
            if brought != 0 {
                telling.record(stage.plot, Some(&before), brought, &position.state);
                return Some(());
            }
        }
    }

    /// A hint favours the first move towards its point. A denial forbids the moves that would bring its point about.
    fn nudges(&mut self, telling: &Telling, position: &Position) -> Vec<Nudge> {
        let stage = &self.director.stage;
        let (scene, game, plot) =
            (stage.scene(&position.state, telling.happened), stage.game, stage.plot);
        let hints = scene
            .own
            .iter()
            .map(|step| Nudge { action: step.first_move, weight: telling.liking(plot, step) });
        let is_denied = |choice: &Choice| {
            let brought = plot.brought(
                &game.task,
                choice.action(),
                &game.after(position, Some(*choice)).state,
                telling.happened,
            );
            brought & telling.blocked(&scene) != 0
        };
        let denied =
            game.choices(position, Side::Player).into_iter().filter(is_denied).map(Choice::action);
        hints
            .filter(|it| it.weight != 1.0)
            .chain(denied.map(|action| Nudge { action, weight: 0.0 }))
            .collect()
    }
}

impl<'g> Manager<'g> for Drama<'g> {
    fn begin(&mut self, _: &Position) {
        self.director.forget();
        (self.telling, self.decided) = (None, None);
    }

    fn notice(&mut self, telling: &Telling) {
        self.telling = Some(telling.clone());
    }

    fn suit(&mut self, taste: Taste) {
        self.director.suit(taste);
    }

    fn reply(&mut self, position: &Position, _: Option<Choice>, random: &mut Random) -> Reply {
        let (game, plot) = (self.director.stage.game, self.director.stage.plot);
        let mut telling =
            self.telling.take().unwrap_or_else(|| Telling::new(&game.task, position.state.clone()));
        let (mut position, mut reply) = (position.clone(), Reply::default());
        loop {
            if self.decided.replace(telling.happened) != Some(telling.happened) {
                let now = Telling { state: position.state.clone(), ..telling.clone() };
                if let Some(lever) = self.director.decide(&now, random) {
                    telling.intervene(plot, lever);
                    reply.interventions.push((reply.moves.len(), lever));
                }
            }
            // The other characters act for a cause, and where the player alone can get nowhere.
            let scene = self.director.stage.scene(&position.state, telling.happened);
            let prospects = telling.prospects(plot, &scene);
            let mut safe =
                prospects.iter().map(|it| it.0).filter(|it| it.end != Some(End::DeadEnd));
            let Some(step) =
                safe.next().filter(|_| telling.caused.is_some() || scene.own.is_empty())
            else {
                return Reply { nudges: self.nudges(&telling, &position), ..reply };
            };
            if self.bring_about(step.points, &mut telling, &mut position, &mut reply).is_none() {
                return reply;
            }
        }
    }

    fn fork(&self) -> Box<dyn Manager<'g> + 'g> {
        Box::new(Self {
            director: self.director.afresh(),
            telling: self.telling.clone(),
            decided: self.decided,
        })
    }

    fn memory(&self) -> Vec<usize> {
        vec![usize::from(self.decided.is_some())]
    }
}
